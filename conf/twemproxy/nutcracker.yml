# nutcracker --conf-file nutcracker.yml --stats-addr 127.0.0.1
cache:
  listen: 127.0.0.1:6379
  redis: true
  hash: murmur
  hash_tag: "{}"
  distribution: ketama
  timeout: 1000
  # A key's shard follows from these names, so a server can move without its keys being lost.
  servers:
    - 127.0.0.1:6381:1 first
    - 127.0.0.1:6382:1 second
