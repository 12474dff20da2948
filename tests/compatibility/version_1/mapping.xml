<?xml version="1.0" encoding="UTF-8"?>
<!-- Every tag and attribute of a platform and an application, and every kind of unit. -->
<mapping version="1" name="radio">
  <pe id="0" type="xPE" mem="1.5MB" mips="900" backlogsize="64 KiB" nbht="2" frequency="1.2 GHz"
      infifo="1" outfifo="1" inoutfifo="1" fp="yes" simd="true" endian="little">
    <queue type="in" backlogsize="4kB"/>
    <queue type="out"/>
    <queue type="inout" backlogsize="4096"/>
  </pe>
  <node id="front" type="cpu" peid="0" ht="0" mips="500" queue_in="1" queue_out="1" merge="strict"/>
  <node id="gpu" type="cuda" device="1" rank="1"/>
  <node id="chip" type="fpga" frequency="400"/>
  <link from="front" to="gpu" bandwidth="0.5 GB/s"/>
  <ddr rank="0" bandwidth="960MiB/s"/>
  <dma rank="0" channels="4"/>
  <pipeline name="radio">
    <filter name="tune" node="front" mem="8kB" dyn_alloc="5kB" mips="20" bw_in="100MB" bw_out="100MB"
            fp="true" simd="1"/>
    <splitjoin>
      <split node="gpu"/>
      <filter name="bass" node="gpu"/>
      <filter name="treble"><node number="gpu"/></filter>
      <join node="gpu"/>
    </splitjoin>
  </pipeline>
  <xpe name="chip"><filter instance="mix" backlogsize="2048"/></xpe>
</mapping>
