# Required. Build it from deploy/Dockerfile, and give it with its tag or digest.
image: ""
imagePullSecrets: []

# Ignored with autoscaling.
replicas: 2

# These three are set here and not in `settings`, because the autoscaler needs them too.
kafka:
  brokers: "" # required
  prefix: ""
  shards: 8

# The text of rankstream.toml. It is not a map, since Helm would reorder the boards' patterns.
settings: ""

# A Secret that exists already. It is required, unless the settings have http.public_reads.
secret:
  name: ""
  # Each variable with the key that holds its value. null takes one out.
  variables:
    RANKSTREAM_HTTP__READ_TOKEN: read-token
    RANKSTREAM_HTTP__WRITE_TOKEN: write-token
  # Keys that become files in /etc/rankstream/secrets.
  files: []

# More variables, as a container lists them.
env: []

# A worker holds its boards in memory, and takes over those of one that leaves.
resources:
  requests: {cpu: "1", memory: 1Gi}
  limits: {memory: 4Gi}

serviceAccountName: ""
podAnnotations: {}
nodeSelector: {}
tolerations: []

# Needs KEDA.
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 8 # capped at kafka.shards
  lagPerWorker: 100000
  # KEDA connects to Kafka by itself: the name of its TriggerAuthentication, and more keys for its trigger.
  authentication: ""
  trigger: {}

# Needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
  tokenKey: read-token # in the Secret; unused with http.public_reads
