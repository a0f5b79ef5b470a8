# Flux Version: v2.8.8
# The controllers are left out.
apiVersion: v1
kind: Namespace
metadata:
  name: flux-system
