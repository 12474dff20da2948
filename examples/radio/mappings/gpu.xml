<!-- The filters at the highest rates on a GPU. -->
<mapping>
  <node id="gpu" type="cuda" device="0"/>
  <node id="host" type="cpu"/>
  <pipeline name="radio">
    <filter name="channel" node="gpu"/>
    <filter name="demodulate" node="gpu"/>
    <filter name="audio" node="gpu"/>
    <filter name="deemphasis" node="host"/>
    <filter name="quantise" node="host"/>
    <pipeline name="equaliser">
      <splitjoin>
        <split node="host"/>
        <filter name="bass" node="host"/>
        <filter name="middle" node="host"/>
        <filter name="treble" node="host"/>
        <join node="host"/>
      </splitjoin>
      <filter name="mix" node="host"/>
    </pipeline>
  </pipeline>
</mapping>
