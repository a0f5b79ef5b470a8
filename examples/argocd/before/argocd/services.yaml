apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: services
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - git:
        repoURL: https://git.example.com/acme/fleet.git
        revision: main
        directories:
          - path: services/*
  template:
    metadata:
      name: '{{ .path.basename }}'
    spec:
      project: shop
      source:
        repoURL: https://git.example.com/acme/fleet.git
        targetRevision: main
        path: '{{ .path.path }}'
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      syncPolicy:
        automated:
          prune: true
