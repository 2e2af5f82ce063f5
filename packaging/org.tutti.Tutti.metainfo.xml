<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.tutti.Tutti</id>
  <name>Tutti</name>
  <summary>Make compute kernels fast</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later AND Apache-2.0</project_license>
  <description>
    <p>
      Tutti tunes OpenMP, OpenCL, CUDA and HIP kernels, and verifies every variant. It runs task graphs across CPUs and
      GPUs with the winners, shows where a trace's time went, and plans how kernels should share a GPU.
    </p>
  </description>
  <launchable type="desktop-id">org.tutti.Tutti.desktop</launchable>
  <provides>
    <binary>tutti</binary>
    <binary>tutti-gui</binary>
    <mediatype>application/x-tutti-project</mediatype>
    <mediatype>text/x-lanai</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
