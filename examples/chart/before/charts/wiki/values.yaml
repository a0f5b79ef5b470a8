replicas: 1
image: registry.example.com/wiki:1.4
storage:
  class: standard
  size: 1Gi
