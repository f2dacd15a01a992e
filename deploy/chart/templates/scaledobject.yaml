{{- if .Values.autoscaling.enabled }}
{{- $scaling := .Values.autoscaling }}
{{- $most := min $scaling.maxReplicas .Values.kafka.shards -}}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "rankstream.metadata" . | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "rankstream.name" . }}
  # Never none, since the workers also answer reads.
  minReplicaCount: {{ min $scaling.minReplicas $most | max 1 }}
  maxReplicaCount: {{ $most }}
  advanced:
    horizontalPodAutoscalerConfig:
      # Each change is a rebalance, which itself adds lag.
      behavior:
        scaleUp: {stabilizationWindowSeconds: 120}
        scaleDown:
          stabilizationWindowSeconds: 900
          policies: [{type: Pods, value: 1, periodSeconds: 300}]
  triggers:
    - type: kafka
      # With no topic, the lag is that of all the group's topics.
      metadata:
        bootstrapServers: {{ quote .Values.kafka.brokers }}
        consumerGroup: {{ printf "%srankstream" .Values.kafka.prefix | quote }}
        lagThreshold: {{ int $scaling.lagPerWorker | quote }}
        offsetResetPolicy: earliest
        {{- range $key, $value := $scaling.trigger }}
        {{ $key }}: {{ quote $value }}
        {{- end }}
      {{- with $scaling.authentication }}
      authenticationRef: {name: {{ quote . }}}
      {{- end }}
{{- end }}
