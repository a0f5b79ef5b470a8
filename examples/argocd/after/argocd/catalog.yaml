apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: catalog
  namespace: argocd
  finalizers:
    - resources-finalizer.argocd.argoproj.io
spec:
  project: shop
  source:
    repoURL: https://git.example.com/acme/fleet.git
    targetRevision: main
    path: catalog
  destination:
    server: https://kubernetes.default.svc
    namespace: shop-catalog
  syncPolicy:
    automated:
      prune: true
