apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: catalog
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 20Gi
