; What the nodes of Java are, in the tags of ../tree.h.

[(method_declaration name: (_) @name)
 (constructor_declaration name: (_) @name)
 (compact_constructor_declaration name: (_) @name)
 (lambda_expression)] @function
[(method_declaration body: (_) @body)
 (constructor_declaration body: (_) @body)
 (compact_constructor_declaration body: (_) @body)
 (lambda_expression body: (_) @body)]
[(class_declaration name: (_) @name)
 (interface_declaration name: (_) @name)
 (enum_declaration name: (_) @name)
 (record_declaration name: (_) @name)] @class
[(formal_parameters) (inferred_parameters)] @parameters
[(formal_parameter name: (_) @parameter)
 (spread_parameter (variable_declarator name: (_) @parameter))
 (inferred_parameters (_) @parameter)
 (lambda_expression parameters: (identifier) @parameter)]

[(block) (constructor_body) (switch_block_statement_group)] @block
[(expression_statement) (local_variable_declaration) (if_statement) (while_statement) (do_statement)
 (for_statement) (enhanced_for_statement) (return_statement) (break_statement) (continue_statement)
 (throw_statement) (assert_statement) (yield_statement) (try_statement) (try_with_resources_statement)
 (synchronized_statement) (explicit_constructor_invocation)] @statement
[(block (switch_expression) @statement)
 (constructor_body (switch_expression) @statement)
 (switch_block_statement_group (switch_expression) @statement)]
[(if_statement) (switch_expression) (ternary_expression)] @branch
[(while_statement) (do_statement) (for_statement) (enhanced_for_statement)] @loop
[(return_statement) (yield_statement)] @return
[(throw_statement) (assert_statement)] @throw
[(break_statement) (continue_statement)] @jump
[(import_declaration) (package_declaration)] @import
[(local_variable_declaration) (field_declaration) (constant_declaration)] @declaration
[(if_statement condition: (parenthesized_expression (_) @condition))
 (while_statement condition: (parenthesized_expression (_) @condition))
 (do_statement condition: (parenthesized_expression (_) @condition))
 (for_statement condition: (_) @condition)
 (ternary_expression condition: (_) @condition)
 (assert_statement . (_) @condition)]

(variable_declarator value: (_)) @assignment
(assignment_expression left: (_) @write) @assignment
(assignment_expression left: (_) @read ["+=" "-=" "*=" "/=" "%=" "&=" "|=" "^=" "<<=" ">>=" ">>>="])
(update_expression (_) @write @read) @assignment
[(variable_declarator name: (_) @write)
 (enhanced_for_statement name: (_) @write)
 (catch_formal_parameter name: (_) @write)
 (resource name: (_) @write)
 (instanceof_expression name: (_) @write)]

[(method_invocation name: (_) @callee)
 (object_creation_expression type: (_) @callee)
 (explicit_constructor_invocation constructor: (_) @callee)] @call
(generic_type . (_) @part)
(argument_list) @arguments
[(identifier) (this)] @variable
(field_access field: (_) @member) @access
(array_access) @index
[(marker_annotation name: (_) @label)
 (annotation name: (_) @label)
 (element_value_pair key: (_) @label)
 (enum_constant name: (_) @label)
 (method_reference "::" . (_) @label)
 (scoped_identifier (identifier) @label)
 (labeled_statement (identifier) @label)
 (break_statement (identifier) @label)
 (continue_statement (identifier) @label)]
[(binary_expression) (instanceof_expression)] @binary
(unary_expression) @unary

[(string_literal) (character_literal)] @string
[(decimal_integer_literal) (hex_integer_literal) (octal_integer_literal) (binary_integer_literal)
 (decimal_floating_point_literal) (hex_floating_point_literal)] @number
[(true) (false)] @boolean
(null_literal) @null
[(line_comment) (block_comment)] @comment

(method_declaration name: (_) @test (#match? @test "^test"))
(method_declaration (modifiers (marker_annotation name: (_) @test)) (#match? @test "Test$|^Property$"))
(method_declaration (modifiers (annotation name: (_) @test)) (#match? @test "Test$|^Property$"))
