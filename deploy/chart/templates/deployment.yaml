{{- define "rankstream.container" -}}
image: {{ required "set image to one built from deploy/Dockerfile" .Values.image | quote }}
resources: {{ toJson .Values.resources }}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "rankstream.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ int .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "rankstream.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "rankstream.selector" . | nindent 8 }}
      # Settings are read at start, so a change has to replace the pods.
      annotations: {{ merge (dict "checksum/settings" (sha256sum .Values.settings)) .Values.podAnnotations | toJson }}
    spec:
      serviceAccountName: {{ quote .Values.serviceAccountName }}
      automountServiceAccountToken: false
      # A Service named rankstream would add RANKSTREAM_* variables.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "rankstream.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        # numba uses no cache that it cannot write to, so the image's compiled kernels are copied to one that it can.
        - name: kernels
          {{- include "rankstream.container" . | nindent 10 }}
          command: [cp, -R, /home/rankstream/kernels, /tmp/]
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      containers:
        - name: worker
          {{- include "rankstream.container" . | nindent 10 }}
          args: [worker, --config, /etc/rankstream/settings/rankstream.toml]
          ports:
            - {name: http, containerPort: 8080}
          env:
            - {name: NUMBA_CACHE_DIR, value: /tmp/kernels}
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: RANKSTREAM_HTTP__HOST, value: 0.0.0.0}
            - {name: RANKSTREAM_HTTP__PORT, value: "8080"}
            - {name: RANKSTREAM_HTTP__ADVERTISE, value: "http://$(POD_IP):8080"}
            - {name: RANKSTREAM_KAFKA__BROKERS, value: {{ required "set kafka.brokers" .Values.kafka.brokers | quote }}}
            - {name: RANKSTREAM_KAFKA__PREFIX, value: {{ quote .Values.kafka.prefix }}}
            - {name: RANKSTREAM_KAFKA__SHARDS, value: {{ int .Values.kafka.shards | quote }}}
            {{- range $variable, $key := .Values.secret.variables }}
            {{- if and $.Values.secret.name $key }}
            - name: {{ $variable }}
              valueFrom: {secretKeyRef: {name: {{ quote $.Values.secret.name }}, key: {{ quote $key }}}}
            {{- end }}
            {{- end }}
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          # Ten minutes, since on another processor than the image's builder had, the kernels are compiled again.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          # Every worker is unready in a rebalance, and a short one should not empty the Service.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rankstream/settings, readOnly: true}
            {{- if .Values.secret.files }}
            - {name: secrets, mountPath: /etc/rankstream/secrets, readOnly: true}
            {{- end }}
      volumes:
        - name: scratch
          emptyDir: {sizeLimit: 1Gi}
        - name: settings
          configMap: {name: {{ include "rankstream.name" . }}}
        {{- if .Values.secret.files }}
        - name: secrets
          secret:
            secretName: {{ required "secret.files needs secret.name" .Values.secret.name | quote }}
            defaultMode: 0440
            items:
              {{- range .Values.secret.files }}
              - {key: {{ quote . }}, path: {{ quote . }}}
              {{- end }}
        {{- end }}
