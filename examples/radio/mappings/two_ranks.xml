<!-- For mpirun -np 2. -->
<mapping>
  <node id="0" type="cpu" rank="0"/>
  <node id="1" type="cpu" rank="1"/>
  <pipeline name="radio">
    <filter name="channel" node="0"/>
    <filter name="demodulate" node="1"/>
    <filter name="audio" node="1"/>
    <filter name="deemphasis" node="1"/>
    <filter name="quantise" node="1"/>
    <pipeline name="equaliser">
      <splitjoin>
        <split node="1"/>
        <filter name="bass" node="1"/>
        <filter name="middle" node="1"/>
        <filter name="treble" node="1"/>
        <join node="1"/>
      </splitjoin>
      <filter name="mix" node="1"/>
    </pipeline>
  </pipeline>
</mapping>
