<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tutti-project">
    <comment>Tutti project</comment>
    <sub-class-of type="application/json"/>
    <icon name="tutti"/>
    <glob pattern="*.tutti"/>
  </mime-type>
  <mime-type type="text/x-lanai">
    <comment>LANAI tuning space</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.lanai"/>
  </mime-type>
</mime-info>
