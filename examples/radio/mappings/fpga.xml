<!-- The equaliser in Verilog, which Verilator runs. -->
<mapping>
  <node id="host" type="cpu"/>
  <node id="chip" type="fpga"/>
  <pipeline name="radio">
    <filter name="channel" node="host"/>
    <filter name="demodulate" node="host"/>
    <filter name="audio" node="host"/>
    <filter name="deemphasis" node="host"/>
    <filter name="quantise" node="host"/>
    <pipeline name="equaliser">
      <splitjoin>
        <split node="chip"/>
        <filter name="bass" node="chip"/>
        <filter name="middle" node="chip"/>
        <filter name="treble" node="chip"/>
        <join node="chip"/>
      </splitjoin>
      <filter name="mix" node="chip"/>
    </pipeline>
  </pipeline>
</mapping>
