<mapping>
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
</mapping>
