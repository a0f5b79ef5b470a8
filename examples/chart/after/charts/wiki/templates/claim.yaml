apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "wiki.claim" . }}
spec:
  accessModes: [ReadWriteMany]
  storageClassName: {{ .Values.storage.class }}
  resources:
    requests:
      storage: {{ .Values.storage.size }}
