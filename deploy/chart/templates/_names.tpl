{{/* Always has "rankstream" in it: it becomes Prometheus's `job`, by which the alerts find the workers. */}}
{{- define "rankstream.name" -}}
{{ contains "rankstream" .Release.Name | ternary .Release.Name (printf "%s-rankstream" (trunc 52 .Release.Name)) }}
{{- end }}

{{- define "rankstream.selector" -}}
app.kubernetes.io/name: rankstream
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{- define "rankstream.metadata" -}}
name: {{ include "rankstream.name" . }}
labels:
  {{- include "rankstream.selector" . | nindent 2 }}
{{- end }}
