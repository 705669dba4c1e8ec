<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>local.tidewatch.Tidewatch</id>
  <name>Tidewatch</name>
  <summary>Find and fix what is wrong with databases on Kubernetes</summary>
  <description>
    <p>
      Tidewatch is a console for people who run TiDB and other databases on Kubernetes. It connects with your
      kubeconfig and installs nothing in the cluster. For each problem it says what is wrong and how it knows, and it
      carries out the fix once you confirm.
    </p>
    <ul>
      <li>Services that an operator keeps rewriting, or can no longer update</li>
      <li>Volume expansions that never finish</li>
      <li>Claims and volumes that a scale-in left behind</li>
      <li>Writes that load the API server and change nothing</li>
    </ul>
  </description>
  <launchable type="desktop-id">tidewatch.desktop</launchable>
  <provides>
    <binary>tidewatch</binary>
    <binary>kubectl-tidewatch</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
