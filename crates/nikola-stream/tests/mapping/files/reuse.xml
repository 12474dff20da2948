<mapping version="1">
  <node id="0" type="cpu"/>
  <pipeline>
    <filter name="before" node="0"/>
    <pipeline name="inner" file="example.xml"/>
  </pipeline>
</mapping>
