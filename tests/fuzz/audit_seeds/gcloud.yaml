---
- insertId: a1
  protoPayload:
    authenticationInfo:
      principalEmail: tuner
    methodName: io.k8s.core.v1.services.patch
    request:
      '@type': k8s.io/Patch
    resourceName: core/v1/namespaces/shop/services/db
    serviceName: k8s.io
    status:
      code: 0
  timestamp: '2025-03-01T10:00:00.0042Z'
---
events:
- auditID: '0'
  objectRef:
    name: a
    resource: pods
    resourceVersion: '7'
  responseStatus:
    code: 200
  verb: update
- auditID: '1'
  objectRef:
    name: a
    resource: pods
    resourceVersion: '7'
  responseStatus:
    code: 200
  verb: update
