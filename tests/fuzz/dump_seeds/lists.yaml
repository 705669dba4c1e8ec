apiVersion: v1
items:
- metadata:
    name: kv
    namespace: shop
    uid: kv
  spec:
    ports:
    - port: 1
      targetPort: sql
    selector:
      app: kv
      tier: db
kind: ServiceList
==== START logs for container c of pod shop/kv-0 ====
{"a
==== END logs for container c of pod shop/kv-0 ====
---
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    name: set
    namespace: shop
    uid: set
  spec:
    replicas: 1
---
a: &a {name: b}
apiVersion: v1
kind: Pod
metadata: {<<: *a, namespace: c}
