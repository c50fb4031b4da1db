<?xml version="1.0"?>
<configuration>
  <property><name>fs.defaultFS</name><value>file:///</value></property>
  <property><name>hadoop.tmp.dir</name><value>@SCRATCH@</value></property>
  <property><name>hadoop.user.group.static.mapping.overrides</name><value>dr.who=;@GROUPS@</value></property>
</configuration>
