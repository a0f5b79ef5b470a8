# The fields of the Flux Operator's kinds, as far as they decide what happens, and the names of
# their neighbours. `deploy/described.rs` gives the notation.

FluxInstance:
  spec:
    distribution: {version: string, registry: string, variant: any, artifact: any, imagePullSecret: any, artifactPullSecret: any}
    sync: {kind: string, name: string, url: string, ref: string, path: string, interval: any, provider: any, pullSecret: any}
    cluster:
      multitenant: boolean
      multitenantWorkloadIdentity: any
      objectLevelWorkloadIdentity: any
      tenantDefaultServiceAccount: any
      tenantDefaultDecryptionServiceAccount: any
      tenantDefaultKubeConfigServiceAccount: any
      networkPolicy: any
      domain: any
      size: any
      type: any
    kustomize: {patches: [{patch: string, target: any}]}
    components: [string]
    commonMetadata: metadata
    migrateResources: any
    sharding: any
    storage: any
    wait: any

ResourceSet:
  spec:
    inputs: [any]
    inputsFrom: [{name: string, selector: {matchLabels: strings, matchExpressions: [any]}, apiVersion: any, kind: any}]
    inputStrategy: {name: string, includeEmptyProviders: boolean}
    resources: [any]
    resourcesTemplate: string
    steps: [{name: string, resources: [any], resourcesTemplate: string, timeout: any}]
    dependsOn: [{apiVersion: string, kind: string, name: string, namespace: string, ready: boolean, readyExpr: string}]
    commonMetadata: metadata
    serviceAccountName: any
    wait: boolean

ResourceSetInputProvider:
  spec:
    type: string
    defaultValues: any
    url: any
    filter: any
    skip: any
    schedule: any
    selectors: any
    insecure: any
    secretRef: any
    certSecretRef: any
    serviceAccountName: any

metadata: {labels: strings, annotations: strings}
