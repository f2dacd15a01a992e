apiVersion: v1
kind: Service
metadata:
  {{- include "rankstream.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "rankstream.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
