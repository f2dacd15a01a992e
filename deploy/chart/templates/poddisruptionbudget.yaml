apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "rankstream.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "rankstream.selector" . | nindent 6 }}
