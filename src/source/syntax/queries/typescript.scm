; What TypeScript and TSX add to the patterns of javascript.scm.

[(abstract_class_declaration name: (_) @name) (interface_declaration name: (_) @name)] @class
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)])
[(required_parameter pattern: (_) @part) (optional_parameter pattern: (_) @part) (non_null_expression (_) @part)]
[(abstract_class_declaration) (enum_declaration)] @statement
[(enum_declaration name: (_) @label) (function_signature name: (_) @label)]
