<pe id="0" infifo="2" outfifo="1" backlogsize="1024">
  <queue type="in"/> <queue type="in" backlogsize="128"/> <queue type="out"/>
</pe>
<node id="1" type="xPE" peid="0" ht="0" mem="64kB" mips="50000" fp="true"/>
<node id="2" type="xPE" peid="1" ht="0" mem="64kB" mips="50000"/>
<node id="3" type="hardware"/>
<pipeline name="application">
  <filter name="p1_0" node="1" mips="20" dyn_alloc="5kB" bw_in="100MB" bw_out="300MB"/>
  <filter name="p2_0" node="1" backlogsize="1024"/>
  <splitjoin>
    <split node="2"/>
    <filter name="p3_0" node="2"/> <filter name="p3_1" node="2"/> <filter name="p3_2" node="2"/>
    <join node="2"/>
  </splitjoin>
  <filter name="p1_1" node="3"/>
  <filter name="p2_1" node="3"/>
</pipeline>
