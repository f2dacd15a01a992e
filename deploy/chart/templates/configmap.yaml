{{- $settings := fromToml .Values.settings }}
{{- with $settings.Error }}
  {{- fail (printf "settings is not TOML: %s" .) }}
{{- end }}
{{- /* The pod's variables would beat these without a word. */}}
{{- range $section, $keys := dict "kafka" (list "brokers" "prefix" "shards") "http" (list "host" "port" "advertise") }}
  {{- range $keys }}
    {{- if hasKey (get $settings $section | default dict) . }}
      {{- fail (printf "the chart sets %s.%s; take it out of settings" $section .) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- if not (or .Values.secret.name (dig "http" "public_reads" false $settings)) }}
  {{- fail "set secret.name to a Secret with the HTTP tokens, or http.public_reads in settings" }}
{{- end -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "rankstream.metadata" . | nindent 2 }}
data:
  rankstream.toml: {{ toJson .Values.settings }}
