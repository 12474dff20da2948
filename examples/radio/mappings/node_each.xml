<!-- A thread for each filter, with a queue between each two. -->
<mapping>
  <node id="0" type="cpu"/>
  <node id="1" type="cpu"/>
  <node id="2" type="cpu"/>
  <node id="3" type="cpu"/>
  <node id="4" type="cpu"/>
  <node id="5" type="cpu"/>
  <node id="6" type="cpu"/>
  <node id="7" type="cpu"/>
  <node id="8" type="cpu"/>
  <node id="9" type="cpu"/>
  <node id="10" type="cpu"/>
  <pipeline name="radio">
    <filter name="channel" node="0"/>
    <filter name="demodulate" node="1"/>
    <filter name="audio" node="2"/>
    <filter name="deemphasis" node="3"/>
    <filter name="quantise" node="4"/>
    <pipeline name="equaliser">
      <splitjoin>
        <split node="5"/>
        <filter name="bass" node="6"/>
        <filter name="middle" node="7"/>
        <filter name="treble" node="8"/>
        <join node="9"/>
      </splitjoin>
      <filter name="mix" node="10"/>
    </pipeline>
  </pipeline>
</mapping>
