apiVersion: v1
kind: Config
current-context: prod
clusters:
- name: prod
  cluster: &trust
    server: https://db.example.com:6443/k8s/c-1
    tls-server-name: kubernetes
    insecure-skip-tls-verify: true
    proxy-url: socks5://proxy.example.com
- name: other
  cluster: {server: 'http://[::1]:8001', certificate-authority-data: QUJD}
contexts:
- {name: prod, context: {cluster: prod, user: dba, namespace: shop}}
- {name: other, context: {cluster: other, user: dba}}
users:
- name: dba
  user:
    token: "made-up-token-for-the-fuzzer"
    as: reader
    as-groups: [dba]
    as-user-extra: {scopes: [view]}
