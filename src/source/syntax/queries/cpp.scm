; What C++ adds to the patterns of c.scm.

(lambda_expression body: (_) @body) @function
(class_specifier name: (_) @name body: (_)) @class
[(optional_parameter_declaration declarator: (_) @parameter)
 (variadic_parameter_declaration declarator: (_) @parameter)]
[(reference_declarator (_) @part)
 (variadic_declarator (_) @part)
 (structured_binding_declarator (_) @part)
 (qualified_identifier name: (_) @part @label)
 (template_function name: (_) @part)
 (template_method name: (_) @part)]

[(for_range_loop) (throw_statement) (try_statement) (co_return_statement) (co_yield_statement)] @statement
(for_range_loop declarator: (_) @write) @loop
[(co_return_statement) (co_yield_statement)] @return
(throw_statement) @throw
(using_declaration) @import
[(if_statement condition: (condition_clause value: (_) @condition))
 (while_statement condition: (condition_clause value: (_) @condition))]

(new_expression type: (_) @callee) @call
(field_initializer . (_) @write) @assignment
(this) @variable
(raw_string_literal) @string
