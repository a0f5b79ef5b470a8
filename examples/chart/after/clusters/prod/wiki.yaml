apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: wiki
  namespace: shop
spec:
  interval: 1h
  chart:
    spec:
      chart: ./charts/wiki
      sourceRef:
        kind: GitRepository
        name: flux-system
        namespace: flux-system
  values:
    replicas: 2
    storage:
      size: 20Gi
