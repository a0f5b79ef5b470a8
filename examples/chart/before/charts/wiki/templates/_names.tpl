{{- define "wiki.claim" -}}
{{ .Release.Name }}
{{- end }}
