# The fields of Argo CD's own kinds, as far as they decide what happens.
# `deploy/described.rs` gives the notation.

Application:
  spec: application
  operation: any

ApplicationSet:
  spec:
    generators: [generator]
    template: template
    templatePatch: string
    goTemplate: boolean
    goTemplateOptions: [string]
    applyNestedSelectors: boolean
    syncPolicy: {preserveResourcesOnDeletion: boolean, applicationsSync: string}
    strategy: {type: string, rollingSync: any, deletionOrder: string}
    preservedFields: {annotations: [string], labels: [string]}
    ignoreApplicationDifferences: [any]

AppProject:
  spec:
    description: string
    sourceRepos: [string]
    sourceNamespaces: [string]
    destinations: [destination]
    destinationServiceAccounts: [any]
    clusterResourceWhitelist: [namedKind]
    clusterResourceBlacklist: [namedKind]
    namespaceResourceWhitelist: [kind]
    namespaceResourceBlacklist: [kind]
    orphanedResources: any
    permitOnlyProjectScopedClusters: boolean
    roles: [any]
    signatureKeys: [any]
    sourceIntegrity: any
    syncWindows: [any]

kind: {group: string, kind: string}
namedKind: {group: string, kind: string, name: string}
destination: {server: string, name: string, namespace: string}

application:
  project: string
  source: source
  sources: [source]
  sourceHydrator: any
  destination: destination
  syncPolicy:
    automated: {enabled: boolean, prune: boolean, selfHeal: boolean, allowEmpty: boolean}
    syncOptions: [string]
    managedNamespaceMetadata: {labels: strings, annotations: strings}
    retry: {limit: integer, refresh: boolean, backoff: {duration: string, factor: integer, maxDuration: string}}
  ignoreDifferences:
    - group: string
      kind: string
      name: string
      namespace: string
      jsonPointers: [string]
      jqPathExpressions: [string]
      managedFieldsManagers: [string]
  info: [{name: string, value: string}]
  revisionHistoryLimit: integer

source:
  name: string
  repoURL: string
  targetRevision: string
  tagPrefix: string
  path: string
  chart: string
  ref: string
  plugin: {name: string, env: [{name: string, value: string}], parameters: [any]}
  directory: {recurse: boolean, include: string, exclude: string, jsonnet: any}
  helm:
    releaseName: string
    namespace: string
    version: string
    kubeVersion: string
    apiVersions: [string]
    valueFiles: [string]
    ignoreMissingValueFiles: boolean
    values: string
    valuesObject: any
    parameters: [{name: string, value: string, forceString: boolean}]
    fileParameters: [{name: string, path: string}]
    passCredentials: boolean
    skipCrds: boolean
    skipTests: boolean
    skipSchemaValidation: boolean
  kustomize:
    version: string
    kubeVersion: string
    apiVersions: [string]
    namespace: string
    namePrefix: string
    nameSuffix: string
    images: [string]
    replicas: [{name: string, count: any}]
    commonLabels: strings
    forceCommonLabels: boolean
    labelWithoutSelector: boolean
    labelIncludeTemplates: boolean
    commonAnnotations: strings
    forceCommonAnnotations: boolean
    commonAnnotationsEnvsubst: boolean
    components: [string]
    ignoreMissingComponents: boolean
    patches: [{patch: string, path: string, target: any, options: any}]

template:
  metadata: {name: string, namespace: string, labels: strings, annotations: strings, finalizers: [string]}
  spec: application

selector:
  matchLabels: strings
  matchExpressions: [{key: string, operator: string, values: [string]}]

list: {elements: [any], elementsYaml: string, template: template}
clusters: {selector: selector, values: strings, flatList: boolean, template: template}
git:
  repoURL: string
  revision: string
  directories: [{path: string, exclude: boolean}]
  files: [{path: string, exclude: boolean}]
  pathParamPrefix: string
  values: strings
  requeueAfterSeconds: integer
  template: template

generator:
  list: list
  git: git
  clusters: clusters
  matrix: {generators: [child], template: template}
  merge: {generators: [child], mergeKeys: [string], template: template}
  plugin: any
  pullRequest: any
  scmProvider: any
  clusterDecisionResource: any
  selector: selector

child:
  list: list
  git: git
  clusters: clusters
  matrix: any
  merge: any
  plugin: any
  pullRequest: any
  scmProvider: any
  clusterDecisionResource: any
  selector: selector
