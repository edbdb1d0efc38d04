# One line for each public declaration and conformance in a module's symbol graphs.
def constraints:
  map("\(.lhs)\(if .kind == "sameType" then " == " else ": " end)\(.rhs)")
  | if length > 0 then " [\(join(", "))]" else "" end;

[.[].symbols[]] as $symbols
| [.[].relationships[]] as $relationships
| ($symbols | map({(.identifier.precise): (.pathComponents | join("."))}) | add) as $names
| ($relationships | map(select(.kind == "requirementOf") | {(.source): true}) | add) as $required
| (
    $symbols[]
    | select(.kind.identifier != "swift.extension")
    | (.pathComponents[:-1] | join(".") | if . == "" then "(global)" else . end)
      + (.swiftExtension.constraints // [] | constraints)
      + (if $required[.identifier.precise] then " requires: " else ": " end)
      + ([.declarationFragments[].spelling] | join("") | gsub("\\s+"; " "))
  ),
  (
    $relationships[]
    | select(.kind == "conformsTo" and $names[.source] != null)
    | "\($names[.source])\(.swiftConstraints // [] | constraints): conforms to "
      + ($names[.target] // .targetFallback)
  )
