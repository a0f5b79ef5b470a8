apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: wiki
  template:
    metadata:
      labels:
        app: wiki
    spec:
      containers:
        - name: wiki
          image: {{ .Values.image }}
      volumes:
        - name: pages
          persistentVolumeClaim:
            claimName: {{ include "wiki.claim" . }}
