apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  selector:
    matchLabels:
      app: worker
  template:
    metadata:
      labels:
        app: worker
    spec:
      initContainers:
      containers:
        - name: worker
          image: registry.example.com/worker:1.1.0
          envFrom:
            - configMapRef:
                name: settings
