<?xml version="1.0"?>
<configuration>
  <property><name>mapreduce.framework.name</name><value>yarn</value></property>
  <property><name>mapreduce.shuffle.port</name><value>${nm.id}4</value></property>
  <property><name>yarn.app.mapreduce.am.staging-dir</name><value>${hadoop.tmp.dir}/staging</value></property>
  <property><name>mapreduce.jobhistory.address</name><value>127.0.0.1:10020</value></property>
  <property><name>mapreduce.jobhistory.webapp.address</name><value>127.0.0.1:19888</value></property>
  <property><name>yarn.app.mapreduce.am.command-opts</name><value>-Xmx256m</value></property>
  <property><name>mapreduce.map.java.opts</name><value>-Xmx128m</value></property>
  <property><name>mapreduce.reduce.java.opts</name><value>-Xmx128m</value></property>
  <property><name>mapreduce.task.io.sort.mb</name><value>1</value></property>
  <property><name>mapreduce.map.speculative</name><value>false</value></property>
  <property><name>mapreduce.reduce.speculative</name><value>false</value></property>
</configuration>
