<mapping>
  <platform file="platform.xml"/>
  <xpe name="1">
    <filter instance="p1_0" mips="20" dyn_alloc="5kB" bw_in="100MB" bw_out="300MB"/>
    <filter instance="p2_0" backlogsize="1024"/>
  </xpe>
  <xpe name="2"><filter instance="p3_0"/><filter instance="p3_1"/><filter instance="p3_2"/></xpe>
  <xpe name="3"><filter instance="p1_1"/><filter instance="p2_1"/></xpe>
</mapping>
