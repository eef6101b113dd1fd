; What the nodes of JavaScript are, in the tags of ../tree.h. TypeScript inherits these patterns.

[(function_declaration body: (_) @body)
 (function_expression body: (_) @body)
 (generator_function_declaration body: (_) @body)
 (generator_function body: (_) @body)
 (arrow_function body: (_) @body)
 (method_definition body: (_) @body)] @function
[(class_declaration) (class)] @class
[(function_declaration name: (_) @name)
 (function_expression name: (_) @name)
 (generator_function_declaration name: (_) @name)
 (generator_function name: (_) @name)
 (method_definition name: (_) @name)
 (class_declaration name: (_) @name)
 (class name: (_) @name)
 (variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (class)])
 (assignment_expression left: (_) @name right: [(arrow_function) (function_expression) (class)])
 (pair key: (_) @name value: [(arrow_function) (function_expression)])
 (field_definition property: (_) @name value: [(arrow_function) (function_expression)])]
(formal_parameters) @parameters
[(formal_parameters (_) @parameter) (arrow_function parameter: (_) @parameter)]
[(assignment_pattern left: (_) @part)
 (object_assignment_pattern left: (_) @part)
 (pair_pattern value: (_) @part)
 (object_pattern (_) @part)
 (array_pattern (_) @part)
 (rest_pattern (_) @part)]

[(program) (statement_block) (switch_case) (switch_default)] @block
[(expression_statement) (lexical_declaration) (variable_declaration) (if_statement) (switch_statement)
 (while_statement) (do_statement) (for_statement) (for_in_statement) (return_statement) (break_statement)
 (continue_statement) (throw_statement) (try_statement) (with_statement) (import_statement)
 (export_statement) (function_declaration) (generator_function_declaration) (class_declaration)] @statement
[(if_statement) (switch_statement) (ternary_expression)] @branch
[(while_statement) (do_statement) (for_statement) (for_in_statement)] @loop
[(return_statement) (yield_expression)] @return
(throw_statement) @throw
[(break_statement) (continue_statement)] @jump
(import_statement) @import
[(lexical_declaration) (variable_declaration)] @declaration
[(if_statement condition: (parenthesized_expression (_) @condition))
 (while_statement condition: (parenthesized_expression (_) @condition))
 (do_statement condition: (parenthesized_expression (_) @condition))
 (for_statement condition: [(binary_expression) (unary_expression) (call_expression) (identifier)
                            (member_expression) (parenthesized_expression)] @condition)
 (ternary_expression condition: (_) @condition)]

(variable_declarator value: (_)) @assignment
(assignment_expression left: (_) @write) @assignment
(augmented_assignment_expression left: (_) @write @read) @assignment
(update_expression argument: (_) @write @read) @assignment
[(variable_declarator name: (_) @write) (for_in_statement left: (_) @write) (catch_clause parameter: (_) @write)]

[(call_expression function: (_) @callee) (new_expression constructor: (_) @callee)] @call
(arguments) @arguments
[(identifier) (this) (shorthand_property_identifier) (shorthand_property_identifier_pattern)] @variable
(member_expression property: (_) @member) @access
(subscript_expression) @index
(binary_expression) @binary
(unary_expression) @unary

[(string) (template_string) (regex)] @string
(number) @number
[(true) (false)] @boolean
[(null) (undefined)] @null
((comment) @comment (#not-match? @comment "@(jsx|jest-environment|vitest-environment|ts-)"))

(call_expression
 function: (_) @test_call
 arguments: (arguments . [(string) (template_string)] [(arrow_function) (function_expression)])
 (#match? @test_call "^(t[.])?(it|test|specify)($|[.])"))
