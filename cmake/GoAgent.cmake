# Embeds the Go probe as source. The user's own toolchain compiles it, so none is needed here.
foreach(name hooks marks rows session spool)
  faultline_embed(go_${name} agents/go/${name}.go)
endforeach()
faultline_embed(go_script agents/go/go.sh)
