<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">
<report name="shop">
  <package name="shop">
    <class name="shop/Price" sourcefilename="Price.java">
      <method name="discounted" desc="(I)I" line="11"><counter type="BRANCH" missed="3" covered="1"/></method>
      <counter type="BRANCH" missed="3" covered="1"/><counter type="METHOD" missed="0" covered="2"/>
    </class>
    <class name="shop/Price$1"><counter type="BRANCH" missed="4" covered="0"/></class>
    <class name="shop/Tag"><counter type="METHOD" missed="1" covered="3"/></class>
    <class name="shop/Marker"/>
    <sourcefile name="Price.java"><counter type="BRANCH" missed="7" covered="1"/></sourcefile>
  </package>
  <package name="shop/net">
    <class name="shop/net/Client"><counter type="BRANCH" missed="0" covered="8"/></class>
  </package>
  <counter type="BRANCH" missed="7" covered="9"/>
</report>
