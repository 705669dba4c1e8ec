base: &base {server: "https://db.example.com"}
clusters:
- name: c
  cluster:
    <<: *base
    extensions: [{name: client.authentication.k8s.io/exec, extension: {audience: db, retries: 3}}]
contexts: [{name: e, context: {cluster: c, user: e}}, {name: o, context: {cluster: c, user: o}}]
users:
- name: e
  user:
    exec:
      apiVersion: client.authentication.k8s.io/v1
      command: ./login
      args: [token]
      env: [{name: PROFILE, value: prod}]
      interactiveMode: Never
      provideClusterInfo: true
      installHint: |
        Install it.
- name: o
  user:
    auth-provider: {name: oidc, config: {id-token: e30.eyJleHAiOjF9.x, client-id: a, idp-issuer-url: https://id.example.com}}
