{{- define "wiki.claim" -}}
{{ .Release.Name }}-pages
{{- end }}
