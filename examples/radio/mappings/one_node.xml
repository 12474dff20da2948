<!-- Every filter on one core, merged into one program. -->
<mapping>
  <node id="0" type="cpu" peid="0"/>
  <pipeline name="radio">
    <filter name="channel" node="0"/>
    <filter name="demodulate" node="0"/>
    <filter name="audio" node="0"/>
    <filter name="deemphasis" node="0"/>
    <filter name="quantise" node="0"/>
    <pipeline name="equaliser">
      <splitjoin>
        <split node="0"/>
        <filter name="bass" node="0"/>
        <filter name="middle" node="0"/>
        <filter name="treble" node="0"/>
        <join node="0"/>
      </splitjoin>
      <filter name="mix" node="0"/>
    </pipeline>
  </pipeline>
</mapping>
