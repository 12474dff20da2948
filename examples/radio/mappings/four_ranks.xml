<!-- For mpirun -np 4. The equaliser's branches are on three ranks. -->
<mapping>
  <node id="0" type="cpu" rank="0"/>
  <node id="1" type="cpu" rank="1"/>
  <node id="2" type="cpu" rank="2"/>
  <node id="3" type="cpu" rank="3"/>
  <pipeline name="radio">
    <filter name="channel" node="0"/>
    <filter name="demodulate" node="1"/>
    <filter name="audio" node="1"/>
    <filter name="deemphasis" node="2"/>
    <filter name="quantise" node="2"/>
    <pipeline name="equaliser">
      <splitjoin>
        <split node="2"/>
        <filter name="bass" node="1"/>
        <filter name="middle" node="2"/>
        <filter name="treble" node="3"/>
        <join node="3"/>
      </splitjoin>
      <filter name="mix" node="3"/>
    </pipeline>
  </pipeline>
</mapping>
