; What the nodes of Rust are, in the tags of ../tree.h.

[(function_item name: (_) @name body: (_) @body) (closure_expression body: (_) @body)] @function
[(impl_item type: (_) @name) (trait_item name: (_) @name) (struct_item name: (_) @name)
 (enum_item name: (_) @name)] @class
[(parameters) (closure_parameters)] @parameters
[(parameter pattern: (_) @parameter) (self_parameter (self) @parameter) (closure_parameters (identifier) @parameter)]
[(tuple_pattern (_) @part)
 (slice_pattern (_) @part)
 (tuple_struct_pattern (_) @part)
 (reference_pattern (_) @part)
 (ref_pattern (_) @part)
 (mut_pattern (identifier) @part)
 (generic_type type: (_) @part)
 (generic_function function: (_) @part)
 (scoped_identifier name: (_) @part @label)]

(block) @block
(block (_) @statement)
[(if_expression) (match_expression)] @branch
[(while_expression) (for_expression) (loop_expression)] @loop
(return_expression) @return
(macro_invocation macro: (_) @callee (#match? @callee "^(panic|unreachable|(debug_)?assert.*)$")) @throw
[(break_expression) (continue_expression)] @jump
[(use_declaration) (extern_crate_declaration)] @import
[(let_declaration) (const_item) (static_item)] @declaration
[(if_expression condition: (_) @condition)
 (while_expression condition: (_) @condition)
 (match_pattern condition: (_) @condition)]

(let_declaration value: (_)) @assignment
(assignment_expression left: (_) @write) @assignment
(compound_assignment_expr left: (_) @write @read) @assignment
[(let_declaration pattern: (_) @write)
 (let_condition pattern: (_) @write)
 (for_expression pattern: (_) @write)
 (const_item name: (_) @write)
 (static_item name: (_) @write)]

[(call_expression function: (_) @callee arguments: (_) @arguments)
 (macro_invocation macro: (_) @callee (token_tree) @arguments)] @call
[(identifier) (self)] @variable
(field_expression field: (_) @member) @access
(index_expression) @index
[(scoped_identifier path: (_) @label)
 (tuple_struct_pattern type: (_) @label)
 (attribute (identifier) @label)
 (enum_variant name: (_) @label)
 (mod_item name: (_) @label)]
(binary_expression) @binary
(unary_expression) @unary

[(string_literal) (raw_string_literal) (char_literal)] @string
[(integer_literal) (float_literal)] @number
(boolean_literal) @boolean
; The examples in a doc comment are tests.
([(line_comment) (block_comment)] @comment (#not-match? @comment "^/[/*][/*!].*(assert|```)"))

(attribute . (_) @test (#match? @test "test$"))
