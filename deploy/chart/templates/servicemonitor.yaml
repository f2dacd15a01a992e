{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "rankstream.name" . }}
  labels: {{ merge (include "rankstream.selector" . | fromYaml) .Values.serviceMonitor.labels | toJson }}
spec:
  selector:
    matchLabels:
      {{- include "rankstream.selector" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      {{- if not (fromToml .Values.settings | dig "http" "public_reads" false) }}
      authorization:
        credentials: {name: {{ quote .Values.secret.name }}, key: {{ quote .Values.serviceMonitor.tokenKey }}}
      {{- end }}
{{- end }}
