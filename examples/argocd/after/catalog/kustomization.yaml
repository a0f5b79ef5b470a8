resources:
  - claim.yaml
  - deployment.yaml
