<platform>
  <pe id="0" infifo="2" outfifo="1" backlogsize="1024">
    <queue type="in"/> <queue type="in" backlogsize="128"/> <queue type="out"/>
  </pe>
  <node id="1" type="xPE" peid="0" ht="0" mem="64kB" mips="50000" fp="true"/>
  <node id="2" type="xPE" peid="1" ht="0" mem="64kB" mips="50000"/>
  <node id="3" type="hardware"/>
</platform>
