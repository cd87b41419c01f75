<abi-corpus version="2.1" soname="libguardkit.so.0">
  <elf-function-symbols>
    <elf-symbol name="gk_builder_context" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_builder_require_distinct" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_builder_require_expr" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_builder_require_identical" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_builder_require_overlap" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_builder_require_predicate" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_builder_require_present" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_builder_require_same" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_builder_require_tensor" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_add" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_begin_compile" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_clear" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_destroy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_entry_checks" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_entry_code" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_entry_hits" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_entry_id" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_entry_is_live" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_entry_payload" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_entry_release" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_entry_retain" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_evict" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_get_stats" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_invalidate" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_invalidate_object" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_invalidate_source" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_lookup" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_next_entry" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_cache_next_invalidation" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_checkpoint_diff_guards" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_checkpoint_diff_keys" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_checkpoint_equal" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_checkpoint_release" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_checkpoint_retain" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_checks_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_checks_create_with" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_checks_evaluate" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_checks_format" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_checks_guards" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_checks_release" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_checks_retain" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_compile_context_add_shape_guard" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_compile_context_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_compile_context_current" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_compile_context_destroy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_compile_context_enter" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_compile_context_require" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_compile_context_set_attempt" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_compile_context_shape_guard" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_compile_context_trace_id" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_compile_id_format" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_compile_id_make" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_compile_id_parse" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_device_type_name" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_dispatcher_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_dispatcher_destroy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_dispatcher_function" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_dtype_bytes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_dtype_name" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_error_clear" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_error_set" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_fake_mode_active" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_fake_mode_allocated_at" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_fake_mode_cleanup" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_fake_mode_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_fake_mode_detect" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_fake_mode_object" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_fake_mode_release" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_fake_mode_retain" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_findings_add" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_foreign_predicate_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_foreign_predicate_destroy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_global_context_checkpoint" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_global_context_get" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_global_context_put" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_global_context_restore" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_gpu_event_export" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_gpu_event_open" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_args" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_distinct" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_equal" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_export_info" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_expr" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_format" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_get_type" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_hash" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_identical" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_is_volatile" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_native_stack" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_others" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_overlap" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_predicate" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_present" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_release" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_retain" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_same" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_set_add" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_set_add_all" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_set_checkpoint" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_set_clear" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_set_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_set_destroy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_set_difference" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_set_equal" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_set_find" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_set_fingerprint" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_set_next" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_set_next_of" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_set_remove_source" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_set_restore" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_set_size" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_shape" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_shape_format" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_shape_origin" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_source" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_tensor" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_update_export_info" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_user_stack" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guards_context_add_duplicate_inputs" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guards_context_add_storage_overlap" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guards_context_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guards_context_destroy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guards_context_install" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guards_context_relation" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guards_context_set" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guards_context_skip_install" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guards_context_skips_install" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guards_sort" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_leaves_add" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_leaves_add_wrapped" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_lookup_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_lookup_destroy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_lookup_value" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_message_add" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_message_add_tensor" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_message_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_message_decode" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_message_destroy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_message_dropped_hooks" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_message_export" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_message_import" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_message_item" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_message_payload" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_message_receive" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_message_send" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_message_set_payload" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_message_try_send" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_miss_cause" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_miss_change" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_miss_compare" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_miss_compare_requirements" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_miss_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_miss_destroy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_miss_format" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_miss_from_cache" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_miss_nearest" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_mode_stack_enter" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_module_context_checkpoint" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_module_context_get" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_module_context_next" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_module_context_put" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_module_context_restore" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_native_stack_addresses" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_native_stack_capture" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_native_stack_release" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_native_stack_retain" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_native_stack_symbolize" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_output_strides_append" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_output_strides_append_unknown" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_output_strides_count" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_output_strides_get" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_plan_check" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_plan_checks" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_plan_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_plan_destroy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_plan_list_words" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_recorder_adopt" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_recorder_hold" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_recorder_memory" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_recorder_pin" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_recorder_standing" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_recorder_watch" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_recorder_word" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_replicas_copy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_replicas_original" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_replicas_release" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_replicas_root" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_replicas_sum_gradients" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_replicas_tensor_count" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_replicate" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_requirements_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_requirements_destroy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_runtime_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_runtime_destroy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_runtime_free" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_scope_exit" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_sharing_allocate" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_sharing_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_sharing_destroy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_sharing_open_descriptor" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_sharing_open_name" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_sharing_set_manager" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_sharing_share" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_sharing_trim" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_signature_argument" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_signature_call" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_signature_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_signature_parameter_count" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_signature_release" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_signature_retain" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_sloc_format" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_slot_list_add" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_base" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_clone" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_depth" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_derives_from" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_emit" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_field" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_flags" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_get_kind" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_hash" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_kind_is" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_kind_select" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_kind_text" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_name" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_release" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_retain" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_root" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_runtime" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_step" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_status_text" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_storage_begin_handoff" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_storage_bytes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_storage_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_storage_create_meta" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_storage_data" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_storage_device" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_storage_end_handoff" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_storage_grow" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_storage_locate" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_storage_release" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_storage_retain" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_storage_weaken" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_storage_wrap" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_data" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_desc_extent" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_desc_overlap" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_describe" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_element_count" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_fake_mode" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_from_dlpack" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_from_dlpack_versioned" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_make_fake" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_overlap" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_release" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_retain" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_storage" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_to_dlpack" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_to_dlpack_versioned" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tensor_zeros" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_trace_id_format" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_traceback_depth" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_traceback_format" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_traceback_frame" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_traceback_parent" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_traceback_push" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_traceback_release" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_traceback_retain" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_add_guard" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_add_guards" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_context_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_context_current" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_context_destroy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_context_enter" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_context_fields" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_context_globals" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_context_guard_set" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_context_guards" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_context_modules" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_context_require" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_context_update" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_enter_clear_frames" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_enter_frame" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_enter_output_strides" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_enter_patch" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_enter_skip_install" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_guard" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_output_strides" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_set_location" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_tracing_user_stack" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_watches_create" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_watches_destroy" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_watches_forget" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_watches_notify" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_weak_storage_expired" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_weak_storage_release" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_weak_storage_upgrade" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
  </elf-function-symbols>
  <elf-variable-symbols>
    <elf-symbol name="gk_guard_type_distinct" size="32" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_type_identical" size="32" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_type_present" size="32" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_guard_type_same" size="32" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_type_constant" size="40" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_type_field" size="40" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="gk_source_type_scope" size="40" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
  </elf-variable-symbols>
  <abi-instr address-size="64" path="compile_id.c" language="LANG_C11">
    <type-decl name="char" size-in-bits="8" id="type-id-1" />
    <array-type-def dimensions="1" type-id="type-id-1" size-in-bits="8192" id="type-id-2">
      <subrange length="1024" type-id="type-id-3" id="type-id-4" />
    </array-type-def>
    <enum-decl name="gk_error_origin" id="type-id-5">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_ORIGIN_UNSET" value="0" />
      <enumerator name="GK_ORIGIN_KNOWN" value="1" />
      <enumerator name="GK_ORIGIN_HIDDEN" value="2" />
    </enum-decl>
    <enum-decl name="gk_status" id="type-id-7">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_OK" value="0" />
      <enumerator name="GK_ERR_NO_MEMORY" value="1" />
      <enumerator name="GK_ERR_ARGUMENT" value="2" />
      <enumerator name="GK_ERR_STATE" value="3" />
      <enumerator name="GK_ERR_LIMIT" value="4" />
      <enumerator name="GK_ERR_HOST" value="5" />
      <enumerator name="GK_ERR_OVERFLOW" value="6" />
      <enumerator name="GK_ERR_DISAGREEMENT" value="7" />
      <enumerator name="GK_ERR_FORMAT" value="8" />
      <enumerator name="GK_ERR_SYSTEM" value="9" />
      <enumerator name="GK_ERR_DEVICE" value="10" />
      <enumerator name="GK_ERR_UNSUPPORTED" value="11" />
    </enum-decl>
    <type-decl name="long int" size-in-bits="64" id="type-id-8" />
    <class-decl name="gk_compile_id" size-in-bits="192" is-struct="yes" visibility="default" id="type-id-9">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="autograd_id" type-id="type-id-10" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="frame_id" type-id="type-id-10" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="frame_compile_id" type-id="type-id-10" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_error" size-in-bits="8320" is-struct="yes" visibility="default" id="type-id-11">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="status" type-id="type-id-12" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="32">
        <var-decl name="origin" type-id="type-id-13" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="user_stack" type-id="type-id-14" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="message" type-id="type-id-2" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_trace_id" size-in-bits="256" is-struct="yes" visibility="default" id="type-id-15">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="compile_id" type-id="type-id-16" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="attempt" type-id="type-id-17" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="__int64_t" type-id="type-id-8" id="type-id-18" />
    <typedef-decl name="__uint32_t" type-id="type-id-19" id="type-id-20" />
    <typedef-decl name="gk_compile_id" type-id="type-id-9" id="type-id-16" />
    <typedef-decl name="gk_error" type-id="type-id-11" id="type-id-21" />
    <typedef-decl name="gk_error_origin" type-id="type-id-5" id="type-id-13" />
    <typedef-decl name="gk_status" type-id="type-id-7" id="type-id-12" />
    <typedef-decl name="gk_trace_id" type-id="type-id-15" id="type-id-22" />
    <typedef-decl name="gk_traceback" type-id="type-id-23" id="type-id-24" />
    <typedef-decl name="int64_t" type-id="type-id-18" id="type-id-10" />
    <typedef-decl name="size_t" type-id="type-id-3" id="type-id-25" />
    <typedef-decl name="uint32_t" type-id="type-id-20" id="type-id-17" />
    <type-decl name="unnamed-enum-underlying-type-32" is-anonymous="yes" size-in-bits="32" alignment-in-bits="32" id="type-id-6" />
    <type-decl name="unsigned int" size-in-bits="32" id="type-id-19" />
    <type-decl name="unsigned long int" size-in-bits="64" id="type-id-3" />
    <pointer-type-def type-id="type-id-1" size-in-bits="64" id="type-id-26" />
    <qualified-type-def type-id="type-id-1" const="yes" id="type-id-27" />
    <pointer-type-def type-id="type-id-27" size-in-bits="64" id="type-id-28" />
    <pointer-type-def type-id="type-id-16" size-in-bits="64" id="type-id-29" />
    <pointer-type-def type-id="type-id-21" size-in-bits="64" id="type-id-30" />
    <pointer-type-def type-id="type-id-24" size-in-bits="64" id="type-id-14" />
    <class-decl name="gk_traceback" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-23" />
    <function-decl name="gk_compile_id_make" mangled-name="gk_compile_id_make" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_compile_id_make">
      <parameter type-id="type-id-10" />
      <parameter type-id="type-id-10" />
      <parameter type-id="type-id-10" />
      <parameter type-id="type-id-29" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_compile_id_parse" mangled-name="gk_compile_id_parse" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_compile_id_parse">
      <parameter type-id="type-id-28" />
      <parameter type-id="type-id-29" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_compile_id_format" mangled-name="gk_compile_id_format" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_compile_id_format">
      <parameter type-id="type-id-16" />
      <parameter type-id="type-id-26" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_trace_id_format" mangled-name="gk_trace_id_format" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_trace_id_format">
      <parameter type-id="type-id-22" />
      <parameter type-id="type-id-26" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-25" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="error.c" language="LANG_C11">
    <type-decl name="variadic parameter type" id="type-id-31" />
    <type-decl name="void" id="type-id-32" />
    <function-decl name="gk_status_text" mangled-name="gk_status_text" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_status_text">
      <parameter type-id="type-id-12" />
      <return type-id="type-id-28" />
    </function-decl>
    <function-decl name="gk_error_set" mangled-name="gk_error_set" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_error_set">
      <parameter type-id="type-id-30" />
      <parameter type-id="type-id-12" />
      <parameter type-id="type-id-28" />
      <parameter is-variadic="yes" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_error_clear" mangled-name="gk_error_clear" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_error_clear">
      <parameter type-id="type-id-30" />
      <return type-id="type-id-32" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="native_stack.c" language="LANG_C11">
    <array-type-def dimensions="1" type-id="type-id-1" size-in-bits="320" id="type-id-33">
      <subrange length="40" type-id="type-id-3" id="type-id-34" />
    </array-type-def>
    <type-decl name="double" size-in-bits="64" id="type-id-35" />
    <array-type-def dimensions="1" type-id="type-id-36" size-in-bits="1152" id="type-id-37">
      <subrange length="3" type-id="type-id-3" id="type-id-38" />
    </array-type-def>
    <type-decl name="int" size-in-bits="32" id="type-id-39" />
    <type-decl name="short int" size-in-bits="16" id="type-id-40" />
    <class-decl name="__pthread_internal_list" size-in-bits="128" is-struct="yes" visibility="default" id="type-id-41">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="__prev" type-id="type-id-42" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="__next" type-id="type-id-42" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="__pthread_mutex_s" size-in-bits="320" is-struct="yes" visibility="default" id="type-id-43">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="__lock" type-id="type-id-39" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="32">
        <var-decl name="__count" type-id="type-id-19" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="__owner" type-id="type-id-39" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="96">
        <var-decl name="__nusers" type-id="type-id-19" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="__kind" type-id="type-id-39" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="160">
        <var-decl name="__spins" type-id="type-id-40" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="176">
        <var-decl name="__elision" type-id="type-id-40" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="__list" type-id="type-id-44" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_pool" is-struct="yes" visibility="default" id="type-id-45" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_runtime" is-struct="yes" visibility="default" id="type-id-48" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_runtime_options" size-in-bits="384" is-struct="yes" visibility="default" id="type-id-50">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="reallocate" type-id="type-id-51" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="allocator" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="host" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="retain" type-id="type-id-53" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="release" type-id="type-id-53" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_value" size-in-bits="128" is-struct="yes" visibility="default" id="type-id-54">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="kind" type-id="type-id-17" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="32">
        <var-decl name="tag" type-id="type-id-17" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="as" type-id="type-id-55" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="__pthread_list_t" type-id="type-id-41" id="type-id-44" />
    <typedef-decl name="__uint64_t" type-id="type-id-3" id="type-id-56" />
    <typedef-decl name="gk_native_stack" type-id="type-id-57" id="type-id-58" />
    <typedef-decl name="gk_pool" type-id="type-id-45" id="type-id-36" />
    <typedef-decl name="gk_pool_entry" type-id="type-id-59" id="type-id-60" />
    <typedef-decl name="gk_reallocate_fn" type-id="type-id-61" id="type-id-51" />
    <typedef-decl name="gk_runtime" type-id="type-id-48" id="type-id-62" />
    <typedef-decl name="gk_runtime_options" type-id="type-id-50" id="type-id-49" />
    <typedef-decl name="gk_value" type-id="type-id-54" id="type-id-63" />
    <typedef-decl name="pthread_mutex_t" type-id="type-id-64" id="type-id-46" />
    <typedef-decl name="uint64_t" type-id="type-id-56" id="type-id-65" />
    <union-decl name="pthread_mutex_t" size-in-bits="320" naming-typedef-id="type-id-46" visibility="default" id="type-id-64">
      <data-member access="public">
        <var-decl name="__data" type-id="type-id-43" visibility="default" />
      </data-member>
      <data-member access="public">
        <var-decl name="__size" type-id="type-id-33" visibility="default" />
      </data-member>
      <data-member access="public">
        <var-decl name="__align" type-id="type-id-8" visibility="default" />
      </data-member>
    </union-decl>
    <union-decl name="__anonymous_union__" size-in-bits="64" is-anonymous="yes" visibility="default" id="type-id-55">
      <data-member access="public">
        <var-decl name="bits" type-id="type-id-65" visibility="default" />
      </data-member>
      <data-member access="public">
        <var-decl name="integer" type-id="type-id-10" visibility="default" />
      </data-member>
      <data-member access="public">
        <var-decl name="real" type-id="type-id-35" visibility="default" />
      </data-member>
      <data-member access="public">
        <var-decl name="pointer" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public">
        <var-decl name="text" type-id="type-id-28" visibility="default" />
      </data-member>
    </union-decl>
    <pointer-type-def type-id="type-id-41" size-in-bits="64" id="type-id-42" />
    <qualified-type-def type-id="type-id-58" const="yes" id="type-id-66" />
    <pointer-type-def type-id="type-id-66" size-in-bits="64" id="type-id-67" />
    <pointer-type-def type-id="type-id-58" size-in-bits="64" id="type-id-68" />
    <pointer-type-def type-id="type-id-68" size-in-bits="64" id="type-id-69" />
    <pointer-type-def type-id="type-id-60" size-in-bits="64" id="type-id-47" />
    <pointer-type-def type-id="type-id-62" size-in-bits="64" id="type-id-70" />
    <pointer-type-def type-id="type-id-14" size-in-bits="64" id="type-id-71" />
    <pointer-type-def type-id="type-id-25" size-in-bits="64" id="type-id-72" />
    <pointer-type-def type-id="type-id-73" size-in-bits="64" id="type-id-53" />
    <pointer-type-def type-id="type-id-32" size-in-bits="64" id="type-id-52" />
    <pointer-type-def type-id="type-id-74" size-in-bits="64" id="type-id-61" />
    <qualified-type-def type-id="type-id-52" const="yes" id="type-id-75" />
    <pointer-type-def type-id="type-id-75" size-in-bits="64" id="type-id-76" />
    <class-decl name="gk_pool_entry" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-59" />
    <class-decl name="gk_traceback" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-77" />
    <class-decl name="gk_native_stack" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-57" />
    <function-decl name="gk_native_stack_capture" mangled-name="gk_native_stack_capture" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_native_stack_capture">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-69" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_native_stack_retain" mangled-name="gk_native_stack_retain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_native_stack_retain">
      <parameter type-id="type-id-68" />
      <return type-id="type-id-68" />
    </function-decl>
    <function-decl name="gk_native_stack_release" mangled-name="gk_native_stack_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_native_stack_release">
      <parameter type-id="type-id-68" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_native_stack_addresses" mangled-name="gk_native_stack_addresses" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_native_stack_addresses">
      <parameter type-id="type-id-67" />
      <parameter type-id="type-id-72" />
      <return type-id="type-id-76" />
    </function-decl>
    <function-decl name="gk_native_stack_symbolize" mangled-name="gk_native_stack_symbolize" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_native_stack_symbolize">
      <parameter type-id="type-id-67" />
      <parameter type-id="type-id-71" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-73">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-63" />
      <return type-id="type-id-32" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-74">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-52" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="runtime.c" language="LANG_C11">
    <qualified-type-def type-id="type-id-49" const="yes" id="type-id-78" />
    <pointer-type-def type-id="type-id-78" size-in-bits="64" id="type-id-79" />
    <pointer-type-def type-id="type-id-70" size-in-bits="64" id="type-id-80" />
    <function-decl name="gk_runtime_create" mangled-name="gk_runtime_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_runtime_create">
      <parameter type-id="type-id-79" />
      <parameter type-id="type-id-80" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_runtime_destroy" mangled-name="gk_runtime_destroy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_runtime_destroy">
      <parameter type-id="type-id-70" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_runtime_free" mangled-name="gk_runtime_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_runtime_free">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-52" />
      <return type-id="type-id-32" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="traceback.c" language="LANG_C11">
    <class-decl name="gk_frame" size-in-bits="320" is-struct="yes" visibility="default" id="type-id-81">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="file" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="function" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="line" type-id="type-id-17" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="224">
        <var-decl name="column_begin" type-id="type-id-17" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="column_end" type-id="type-id-17" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_frame" type-id="type-id-81" id="type-id-82" />
    <qualified-type-def type-id="type-id-82" const="yes" id="type-id-83" />
    <pointer-type-def type-id="type-id-83" size-in-bits="64" id="type-id-84" />
    <qualified-type-def type-id="type-id-24" const="yes" id="type-id-85" />
    <pointer-type-def type-id="type-id-85" size-in-bits="64" id="type-id-86" />
    <function-decl name="gk_traceback_push" mangled-name="gk_traceback_push" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_traceback_push">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-14" />
      <parameter type-id="type-id-84" />
      <parameter type-id="type-id-71" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_traceback_retain" mangled-name="gk_traceback_retain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_traceback_retain">
      <parameter type-id="type-id-14" />
      <return type-id="type-id-14" />
    </function-decl>
    <function-decl name="gk_traceback_release" mangled-name="gk_traceback_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_traceback_release">
      <parameter type-id="type-id-14" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_traceback_depth" mangled-name="gk_traceback_depth" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_traceback_depth">
      <parameter type-id="type-id-86" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_traceback_frame" mangled-name="gk_traceback_frame" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_traceback_frame">
      <parameter type-id="type-id-86" />
      <return type-id="type-id-84" />
    </function-decl>
    <function-decl name="gk_traceback_parent" mangled-name="gk_traceback_parent" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_traceback_parent">
      <parameter type-id="type-id-86" />
      <return type-id="type-id-14" />
    </function-decl>
    <function-decl name="gk_traceback_format" mangled-name="gk_traceback_format" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_traceback_format">
      <parameter type-id="type-id-86" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-26" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-25" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="cache.c" language="LANG_C11">
    <type-decl name="bool" size-in-bits="8" id="type-id-87" />
    <array-type-def dimensions="1" type-id="type-id-1" size-in-bits="2048" id="type-id-88">
      <subrange length="256" type-id="type-id-3" id="type-id-89" />
    </array-type-def>
    <enum-decl name="gk_tier" id="type-id-90">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_TIER_WITNESS" value="0" />
      <enumerator name="GK_TIER_PLAN" value="1" />
      <enumerator name="GK_TIER_REFERENCE" value="2" />
      <enumerator name="GK_TIER_VERIFY" value="3" />
      <enumerator name="GK_TIER_VERIFY_PLAN" value="4" />
    </enum-decl>
    <array-type-def dimensions="1" type-id="type-id-91" size-in-bits="infinite" id="type-id-92">
      <subrange length="infinite" type-id="type-id-3" id="type-id-93" />
    </array-type-def>
    <array-type-def dimensions="1" type-id="type-id-63" size-in-bits="infinite" id="type-id-94">
      <subrange length="infinite" type-id="type-id-3" id="type-id-93" />
    </array-type-def>
    <class-decl name="gk_cache" is-struct="yes" visibility="default" id="type-id-95" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_cache_entry_spec" size-in-bits="384" is-struct="yes" visibility="default" id="type-id-100">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="checks" type-id="type-id-101" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="id" type-id="type-id-102" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="code" type-id="type-id-103" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="payload" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="destroy" type-id="type-id-104" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_cache_options" size-in-bits="384" is-struct="yes" visibility="default" id="type-id-105">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="frame_id" type-id="type-id-10" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="recompile_limit" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="accumulated_limit" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="tier" type-id="type-id-106" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="watches" type-id="type-id-107" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_cache_stats" size-in-bits="512" is-struct="yes" visibility="default" id="type-id-108">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="entries" type-id="type-id-65" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="hits" type-id="type-id-65" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="misses" type-id="type-id-65" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="compilations" type-id="type-id-65" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="refusals" type-id="type-id-65" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="evictions" type-id="type-id-65" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="448">
        <var-decl name="invalidations" type-id="type-id-65" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_cache_table" is-struct="yes" visibility="default" id="type-id-109" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_check_block" is-struct="yes" visibility="default" id="type-id-113" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_checks" is-struct="yes" visibility="default" id="type-id-115" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_invalidation" size-in-bits="2240" is-struct="yes" visibility="default" id="type-id-119">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="id" type-id="type-id-16" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="reason" type-id="type-id-88" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_cache" type-id="type-id-95" id="type-id-120" />
    <typedef-decl name="gk_cache_entry" type-id="type-id-121" id="type-id-122" />
    <typedef-decl name="gk_cache_entry_spec" type-id="type-id-100" id="type-id-123" />
    <typedef-decl name="gk_cache_options" type-id="type-id-105" id="type-id-96" />
    <typedef-decl name="gk_cache_stats" type-id="type-id-108" id="type-id-98" />
    <typedef-decl name="gk_cache_table" type-id="type-id-109" id="type-id-124" />
    <typedef-decl name="gk_check" type-id="type-id-125" id="type-id-126" />
    <typedef-decl name="gk_check_block" type-id="type-id-113" id="type-id-127" />
    <typedef-decl name="gk_checks" type-id="type-id-115" id="type-id-128" />
    <typedef-decl name="gk_function" type-id="type-id-129" id="type-id-103" />
    <typedef-decl name="gk_guard" type-id="type-id-130" id="type-id-131" />
    <typedef-decl name="gk_index" type-id="type-id-132" id="type-id-112" />
    <typedef-decl name="gk_invalidation" type-id="type-id-119" id="type-id-133" />
    <typedef-decl name="gk_source" type-id="type-id-134" id="type-id-135" />
    <typedef-decl name="gk_tier" type-id="type-id-90" id="type-id-106" />
    <typedef-decl name="gk_watches" type-id="type-id-136" id="type-id-137" />
    <qualified-type-def type-id="type-id-122" const="yes" id="type-id-138" />
    <pointer-type-def type-id="type-id-138" size-in-bits="64" id="type-id-139" />
    <qualified-type-def type-id="type-id-123" const="yes" id="type-id-140" />
    <pointer-type-def type-id="type-id-140" size-in-bits="64" id="type-id-141" />
    <qualified-type-def type-id="type-id-96" const="yes" id="type-id-142" />
    <pointer-type-def type-id="type-id-142" size-in-bits="64" id="type-id-143" />
    <qualified-type-def type-id="type-id-16" const="yes" id="type-id-144" />
    <pointer-type-def type-id="type-id-144" size-in-bits="64" id="type-id-102" />
    <qualified-type-def type-id="type-id-135" const="yes" id="type-id-145" />
    <pointer-type-def type-id="type-id-145" size-in-bits="64" id="type-id-146" />
    <pointer-type-def type-id="type-id-120" size-in-bits="64" id="type-id-147" />
    <pointer-type-def type-id="type-id-147" size-in-bits="64" id="type-id-148" />
    <pointer-type-def type-id="type-id-122" size-in-bits="64" id="type-id-149" />
    <pointer-type-def type-id="type-id-149" size-in-bits="64" id="type-id-110" />
    <pointer-type-def type-id="type-id-98" size-in-bits="64" id="type-id-150" />
    <pointer-type-def type-id="type-id-109" size-in-bits="64" id="type-id-111" />
    <pointer-type-def type-id="type-id-124" size-in-bits="64" id="type-id-97" />
    <pointer-type-def type-id="type-id-126" size-in-bits="64" id="type-id-116" />
    <pointer-type-def type-id="type-id-113" size-in-bits="64" id="type-id-114" />
    <pointer-type-def type-id="type-id-127" size-in-bits="64" id="type-id-118" />
    <pointer-type-def type-id="type-id-128" size-in-bits="64" id="type-id-101" />
    <pointer-type-def type-id="type-id-131" size-in-bits="64" id="type-id-91" />
    <pointer-type-def type-id="type-id-133" size-in-bits="64" id="type-id-99" />
    <pointer-type-def type-id="type-id-137" size-in-bits="64" id="type-id-107" />
    <pointer-type-def type-id="type-id-17" size-in-bits="64" id="type-id-117" />
    <pointer-type-def type-id="type-id-65" size-in-bits="64" id="type-id-151" />
    <pointer-type-def type-id="type-id-152" size-in-bits="64" id="type-id-129" />
    <pointer-type-def type-id="type-id-153" size-in-bits="64" id="type-id-104" />
    <class-decl name="gk_guard" is-struct="yes" visibility="default" id="type-id-130" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_source" is-struct="yes" visibility="default" id="type-id-134" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_watches" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-136" />
    <class-decl name="gk_cache_entry" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-121" />
    <class-decl name="gk_index" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-132" />
    <class-decl name="gk_check" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-125" />
    <function-decl name="gk_cache_create" mangled-name="gk_cache_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_create">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-143" />
      <parameter type-id="type-id-148" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_cache_destroy" mangled-name="gk_cache_destroy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_destroy">
      <parameter type-id="type-id-147" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_cache_begin_compile" mangled-name="gk_cache_begin_compile" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_begin_compile">
      <parameter type-id="type-id-147" />
      <parameter type-id="type-id-29" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_cache_add" mangled-name="gk_cache_add" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_add">
      <parameter type-id="type-id-147" />
      <parameter type-id="type-id-141" />
      <parameter type-id="type-id-110" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_cache_evict" mangled-name="gk_cache_evict" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_evict">
      <parameter type-id="type-id-147" />
      <parameter type-id="type-id-139" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_cache_clear" mangled-name="gk_cache_clear" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_clear">
      <parameter type-id="type-id-147" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_cache_invalidate" mangled-name="gk_cache_invalidate" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_invalidate">
      <parameter type-id="type-id-147" />
      <parameter type-id="type-id-139" />
      <parameter type-id="type-id-28" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_cache_invalidate_source" mangled-name="gk_cache_invalidate_source" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_invalidate_source">
      <parameter type-id="type-id-147" />
      <parameter type-id="type-id-146" />
      <parameter type-id="type-id-28" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_cache_invalidate_object" mangled-name="gk_cache_invalidate_object" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_invalidate_object">
      <parameter type-id="type-id-147" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-28" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_cache_next_entry" mangled-name="gk_cache_next_entry" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_next_entry">
      <parameter type-id="type-id-147" />
      <parameter type-id="type-id-151" />
      <return type-id="type-id-149" />
    </function-decl>
    <function-decl name="gk_cache_next_invalidation" mangled-name="gk_cache_next_invalidation" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_next_invalidation">
      <parameter type-id="type-id-147" />
      <parameter type-id="type-id-151" />
      <parameter type-id="type-id-99" />
      <return type-id="type-id-87" />
    </function-decl>
    <function-decl name="gk_cache_get_stats" mangled-name="gk_cache_get_stats" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_get_stats">
      <parameter type-id="type-id-147" />
      <parameter type-id="type-id-150" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-152">
      <return type-id="type-id-32" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-153">
      <parameter type-id="type-id-52" />
      <return type-id="type-id-32" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="cache_entry.c" language="LANG_C11">
    <function-decl name="gk_cache_entry_retain" mangled-name="gk_cache_entry_retain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_entry_retain">
      <parameter type-id="type-id-149" />
      <return type-id="type-id-149" />
    </function-decl>
    <function-decl name="gk_cache_entry_release" mangled-name="gk_cache_entry_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_entry_release">
      <parameter type-id="type-id-149" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_cache_entry_id" mangled-name="gk_cache_entry_id" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_entry_id">
      <parameter type-id="type-id-139" />
      <return type-id="type-id-16" />
    </function-decl>
    <function-decl name="gk_cache_entry_checks" mangled-name="gk_cache_entry_checks" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_entry_checks">
      <parameter type-id="type-id-139" />
      <return type-id="type-id-101" />
    </function-decl>
    <function-decl name="gk_cache_entry_code" mangled-name="gk_cache_entry_code" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_entry_code">
      <parameter type-id="type-id-139" />
      <return type-id="type-id-103" />
    </function-decl>
    <function-decl name="gk_cache_entry_payload" mangled-name="gk_cache_entry_payload" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_entry_payload">
      <parameter type-id="type-id-139" />
      <return type-id="type-id-52" />
    </function-decl>
    <function-decl name="gk_cache_entry_hits" mangled-name="gk_cache_entry_hits" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_entry_hits">
      <parameter type-id="type-id-139" />
      <return type-id="type-id-65" />
    </function-decl>
    <function-decl name="gk_cache_entry_is_live" mangled-name="gk_cache_entry_is_live" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_entry_is_live">
      <parameter type-id="type-id-139" />
      <return type-id="type-id-87" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="cache_lookup.c" language="LANG_C11">
    <enum-decl name="gk_verdict" id="type-id-160">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_FAILED" value="-1" />
      <enumerator name="GK_MISS" value="0" />
      <enumerator name="GK_PASS" value="1" />
    </enum-decl>
    <typedef-decl name="gk_verdict" type-id="type-id-160" id="type-id-161" />
    <function-decl name="gk_cache_lookup" mangled-name="gk_cache_lookup" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_cache_lookup">
      <parameter type-id="type-id-147" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-110" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-161" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="dispatcher.c" language="LANG_C11">
    <class-decl name="gk_dispatcher_spec" size-in-bits="448" is-struct="yes" visibility="default" id="type-id-162">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="cache" type-id="type-id-147" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="signature" type-id="type-id-163" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="fallback" type-id="type-id-103" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="context" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="miss" type-id="type-id-164" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="report" type-id="type-id-165" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_dispatcher" type-id="type-id-166" id="type-id-167" />
    <typedef-decl name="gk_dispatcher_spec" type-id="type-id-162" id="type-id-168" />
    <typedef-decl name="gk_signature" type-id="type-id-169" id="type-id-170" />
    <qualified-type-def type-id="type-id-167" const="yes" id="type-id-171" />
    <pointer-type-def type-id="type-id-171" size-in-bits="64" id="type-id-172" />
    <qualified-type-def type-id="type-id-168" const="yes" id="type-id-173" />
    <pointer-type-def type-id="type-id-173" size-in-bits="64" id="type-id-174" />
    <qualified-type-def type-id="type-id-21" const="yes" id="type-id-175" />
    <pointer-type-def type-id="type-id-175" size-in-bits="64" id="type-id-176" />
    <qualified-type-def type-id="type-id-170" const="yes" id="type-id-177" />
    <pointer-type-def type-id="type-id-177" size-in-bits="64" id="type-id-178" />
    <pointer-type-def type-id="type-id-167" size-in-bits="64" id="type-id-179" />
    <pointer-type-def type-id="type-id-179" size-in-bits="64" id="type-id-180" />
    <pointer-type-def type-id="type-id-170" size-in-bits="64" id="type-id-163" />
    <pointer-type-def type-id="type-id-135" size-in-bits="64" id="type-id-157" />
    <pointer-type-def type-id="type-id-157" size-in-bits="64" id="type-id-181" />
    <pointer-type-def type-id="type-id-182" size-in-bits="64" id="type-id-164" />
    <pointer-type-def type-id="type-id-183" size-in-bits="64" id="type-id-165" />
    <class-decl name="gk_cache_entry" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-184" />
    <class-decl name="gk_signature" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-169" />
    <class-decl name="gk_dispatcher" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-166" />
    <function-decl name="gk_dispatcher_create" mangled-name="gk_dispatcher_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_dispatcher_create">
      <parameter type-id="type-id-174" />
      <parameter type-id="type-id-180" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_dispatcher_destroy" mangled-name="gk_dispatcher_destroy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_dispatcher_destroy">
      <parameter type-id="type-id-179" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_dispatcher_function" mangled-name="gk_dispatcher_function" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_dispatcher_function">
      <parameter type-id="type-id-172" />
      <return type-id="type-id-103" />
    </function-decl>
    <function-decl name="gk_signature_argument" mangled-name="gk_signature_argument" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_signature_argument">
      <parameter type-id="type-id-178" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-28" />
      <parameter type-id="type-id-181" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-182">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-110" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-183">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-176" />
      <return type-id="type-id-32" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="foreign_predicate.c" language="LANG_C11">
    <class-decl name="gk_predicate" size-in-bits="256" is-struct="yes" visibility="default" id="type-id-185">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="name" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="test" type-id="type-id-186" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="prove" type-id="type-id-187" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_test" size-in-bits="256" is-struct="yes" visibility="default" id="type-id-188">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="predicate" type-id="type-id-189" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="host" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="args" type-id="type-id-190" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="arg_count" type-id="type-id-17" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="224">
        <var-decl name="value_count" type-id="type-id-17" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_predicate" type-id="type-id-185" id="type-id-191" />
    <typedef-decl name="gk_recorder" type-id="type-id-192" id="type-id-193" />
    <typedef-decl name="gk_test" type-id="type-id-188" id="type-id-194" />
    <pointer-type-def type-id="type-id-195" size-in-bits="64" id="type-id-187" />
    <qualified-type-def type-id="type-id-191" const="yes" id="type-id-196" />
    <pointer-type-def type-id="type-id-196" size-in-bits="64" id="type-id-189" />
    <qualified-type-def type-id="type-id-194" const="yes" id="type-id-197" />
    <pointer-type-def type-id="type-id-197" size-in-bits="64" id="type-id-198" />
    <qualified-type-def type-id="type-id-63" const="yes" id="type-id-199" />
    <pointer-type-def type-id="type-id-199" size-in-bits="64" id="type-id-190" />
    <pointer-type-def type-id="type-id-191" size-in-bits="64" id="type-id-200" />
    <pointer-type-def type-id="type-id-200" size-in-bits="64" id="type-id-201" />
    <pointer-type-def type-id="type-id-193" size-in-bits="64" id="type-id-202" />
    <pointer-type-def type-id="type-id-203" size-in-bits="64" id="type-id-186" />
    <class-decl name="gk_recorder" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-192" />
    <function-decl name="gk_foreign_predicate_create" mangled-name="gk_foreign_predicate_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_foreign_predicate_create">
      <parameter type-id="type-id-163" />
      <parameter type-id="type-id-28" />
      <parameter type-id="type-id-103" />
      <parameter type-id="type-id-201" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_foreign_predicate_destroy" mangled-name="gk_foreign_predicate_destroy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_foreign_predicate_destroy">
      <parameter type-id="type-id-200" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-195">
      <parameter type-id="type-id-198" />
      <parameter type-id="type-id-202" />
      <parameter type-id="type-id-190" />
      <return type-id="type-id-87" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-203">
      <parameter type-id="type-id-198" />
      <parameter type-id="type-id-190" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-161" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="plan.c" language="LANG_C11">
    <class-decl name="gk_outcome" size-in-bits="128" is-struct="yes" visibility="default" id="type-id-204">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="failed" type-id="type-id-205" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="witnesses_held" type-id="type-id-17" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="96">
        <var-decl name="witnesses_broken" type-id="type-id-17" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_plan_options" size-in-bits="192" is-struct="yes" visibility="default" id="type-id-206">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="tier" type-id="type-id-106" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="watches" type-id="type-id-107" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_outcome" type-id="type-id-204" id="type-id-207" />
    <typedef-decl name="gk_plan" type-id="type-id-208" id="type-id-209" />
    <typedef-decl name="gk_plan_options" type-id="type-id-206" id="type-id-210" />
    <qualified-type-def type-id="type-id-131" const="yes" id="type-id-211" />
    <pointer-type-def type-id="type-id-211" size-in-bits="64" id="type-id-205" />
    <qualified-type-def type-id="type-id-209" const="yes" id="type-id-212" />
    <pointer-type-def type-id="type-id-212" size-in-bits="64" id="type-id-213" />
    <qualified-type-def type-id="type-id-210" const="yes" id="type-id-214" />
    <pointer-type-def type-id="type-id-214" size-in-bits="64" id="type-id-215" />
    <pointer-type-def type-id="type-id-207" size-in-bits="64" id="type-id-216" />
    <pointer-type-def type-id="type-id-209" size-in-bits="64" id="type-id-217" />
    <pointer-type-def type-id="type-id-217" size-in-bits="64" id="type-id-218" />
    <pointer-type-def type-id="type-id-52" size-in-bits="64" id="type-id-219" />
    <class-decl name="gk_watches" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-220" />
    <class-decl name="gk_plan" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-208" />
    <function-decl name="gk_plan_create" mangled-name="gk_plan_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_plan_create">
      <parameter type-id="type-id-101" />
      <parameter type-id="type-id-215" />
      <parameter type-id="type-id-218" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_plan_destroy" mangled-name="gk_plan_destroy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_plan_destroy">
      <parameter type-id="type-id-217" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_plan_checks" mangled-name="gk_plan_checks" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_plan_checks">
      <parameter type-id="type-id-213" />
      <return type-id="type-id-101" />
    </function-decl>
    <function-decl name="gk_plan_list_words" mangled-name="gk_plan_list_words" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_plan_list_words">
      <parameter type-id="type-id-213" />
      <parameter type-id="type-id-219" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_plan_check" mangled-name="gk_plan_check" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_plan_check">
      <parameter type-id="type-id-217" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-216" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-161" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="recorder.c" language="LANG_C11">
    <enum-decl name="gk_standing" id="type-id-221">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_STANDING_ADDRESS" value="0" />
      <enumerator name="GK_STANDING_PINNED" value="1" />
      <enumerator name="GK_STANDING_TEMPORARY" value="2" />
    </enum-decl>
    <typedef-decl name="gk_standing" type-id="type-id-221" id="type-id-222" />
    <qualified-type-def type-id="type-id-193" const="yes" id="type-id-223" />
    <pointer-type-def type-id="type-id-223" size-in-bits="64" id="type-id-224" />
    <function-decl name="gk_recorder_word" mangled-name="gk_recorder_word" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_recorder_word">
      <parameter type-id="type-id-202" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-65" />
      <parameter type-id="type-id-65" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_recorder_memory" mangled-name="gk_recorder_memory" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_recorder_memory">
      <parameter type-id="type-id-202" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_recorder_watch" mangled-name="gk_recorder_watch" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_recorder_watch">
      <parameter type-id="type-id-202" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-65" />
      <return type-id="type-id-87" />
    </function-decl>
    <function-decl name="gk_recorder_standing" mangled-name="gk_recorder_standing" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_recorder_standing">
      <parameter type-id="type-id-224" />
      <parameter type-id="type-id-52" />
      <return type-id="type-id-222" />
    </function-decl>
    <function-decl name="gk_recorder_pin" mangled-name="gk_recorder_pin" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_recorder_pin">
      <parameter type-id="type-id-202" />
      <parameter type-id="type-id-52" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_recorder_hold" mangled-name="gk_recorder_hold" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_recorder_hold">
      <parameter type-id="type-id-202" />
      <parameter type-id="type-id-63" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_recorder_adopt" mangled-name="gk_recorder_adopt" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_recorder_adopt">
      <parameter type-id="type-id-202" />
      <parameter type-id="type-id-63" />
      <return type-id="type-id-87" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="signature.c" language="LANG_C11">
    <pointer-type-def type-id="type-id-163" size-in-bits="64" id="type-id-225" />
    <function-decl name="gk_signature_create" mangled-name="gk_signature_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_signature_create">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-28" />
      <parameter type-id="type-id-225" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_signature_retain" mangled-name="gk_signature_retain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_signature_retain">
      <parameter type-id="type-id-163" />
      <return type-id="type-id-163" />
    </function-decl>
    <function-decl name="gk_signature_release" mangled-name="gk_signature_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_signature_release">
      <parameter type-id="type-id-163" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_signature_parameter_count" mangled-name="gk_signature_parameter_count" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_signature_parameter_count">
      <parameter type-id="type-id-178" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_signature_call" mangled-name="gk_signature_call" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_signature_call">
      <parameter type-id="type-id-178" />
      <parameter type-id="type-id-103" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-76" />
      <return type-id="type-id-32" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="watches.c" language="LANG_C11">
    <class-decl name="gk_watches_options" size-in-bits="320" is-struct="yes" visibility="default" id="type-id-226">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="arm" type-id="type-id-227" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="disarm" type-id="type-id-228" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="effects" type-id="type-id-229" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="serialized" type-id="type-id-87" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_watches_options" type-id="type-id-226" id="type-id-230" />
    <pointer-type-def type-id="type-id-231" size-in-bits="64" id="type-id-227" />
    <qualified-type-def type-id="type-id-230" const="yes" id="type-id-232" />
    <pointer-type-def type-id="type-id-232" size-in-bits="64" id="type-id-233" />
    <qualified-type-def type-id="type-id-65" const="yes" id="type-id-234" />
    <pointer-type-def type-id="type-id-234" size-in-bits="64" id="type-id-229" />
    <pointer-type-def type-id="type-id-107" size-in-bits="64" id="type-id-235" />
    <pointer-type-def type-id="type-id-236" size-in-bits="64" id="type-id-228" />
    <function-decl name="gk_watches_create" mangled-name="gk_watches_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_watches_create">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-233" />
      <parameter type-id="type-id-235" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_watches_destroy" mangled-name="gk_watches_destroy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_watches_destroy">
      <parameter type-id="type-id-107" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_watches_notify" mangled-name="gk_watches_notify" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_watches_notify">
      <parameter type-id="type-id-107" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-65" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_watches_forget" mangled-name="gk_watches_forget" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_watches_forget">
      <parameter type-id="type-id-107" />
      <parameter type-id="type-id-52" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-231">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-52" />
      <return type-id="type-id-87" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-236">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-52" />
      <return type-id="type-id-32" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="builder.c" language="LANG_C11">
    <enum-decl name="gk_expr_op" id="type-id-237">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_EXPR_CONSTANT" value="0" />
      <enumerator name="GK_EXPR_OPERAND" value="1" />
      <enumerator name="GK_EXPR_NEG" value="2" />
      <enumerator name="GK_EXPR_NOT" value="3" />
      <enumerator name="GK_EXPR_ABS" value="4" />
      <enumerator name="GK_EXPR_FLOOR" value="5" />
      <enumerator name="GK_EXPR_CEIL" value="6" />
      <enumerator name="GK_EXPR_TRUNC" value="7" />
      <enumerator name="GK_EXPR_TO_FLOAT" value="8" />
      <enumerator name="GK_EXPR_SQRT" value="9" />
      <enumerator name="GK_EXPR_IS_NAN" value="10" />
      <enumerator name="GK_EXPR_ADD" value="11" />
      <enumerator name="GK_EXPR_SUB" value="12" />
      <enumerator name="GK_EXPR_MUL" value="13" />
      <enumerator name="GK_EXPR_DIV" value="14" />
      <enumerator name="GK_EXPR_FLOOR_DIV" value="15" />
      <enumerator name="GK_EXPR_MOD" value="16" />
      <enumerator name="GK_EXPR_POW" value="17" />
      <enumerator name="GK_EXPR_SHIFT_LEFT" value="18" />
      <enumerator name="GK_EXPR_SHIFT_RIGHT" value="19" />
      <enumerator name="GK_EXPR_BIT_AND" value="20" />
      <enumerator name="GK_EXPR_BIT_OR" value="21" />
      <enumerator name="GK_EXPR_BIT_XOR" value="22" />
      <enumerator name="GK_EXPR_MIN" value="23" />
      <enumerator name="GK_EXPR_MAX" value="24" />
      <enumerator name="GK_EXPR_EQ" value="25" />
      <enumerator name="GK_EXPR_NE" value="26" />
      <enumerator name="GK_EXPR_LT" value="27" />
      <enumerator name="GK_EXPR_LE" value="28" />
      <enumerator name="GK_EXPR_GT" value="29" />
      <enumerator name="GK_EXPR_GE" value="30" />
      <enumerator name="GK_EXPR_AND" value="31" />
      <enumerator name="GK_EXPR_OR" value="32" />
      <enumerator name="GK_EXPR_SELECT" value="33" />
    </enum-decl>
    <class-decl name="gk_builder" is-struct="yes" visibility="default" id="type-id-238" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_expr_node" size-in-bits="192" is-struct="yes" visibility="default" id="type-id-239">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="op" type-id="type-id-240" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="value" type-id="type-id-63" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_expr_spec" size-in-bits="512" is-struct="yes" visibility="default" id="type-id-241">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="nodes" type-id="type-id-242" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="node_count" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="sources" type-id="type-id-243" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="source_count" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="fallback" type-id="type-id-189" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="args" type-id="type-id-190" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="448">
        <var-decl name="arg_count" type-id="type-id-25" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_guard" is-struct="yes" visibility="default" id="type-id-130" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_guard_type" size-in-bits="256" is-struct="yes" visibility="default" id="type-id-244">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="name" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="create" type-id="type-id-245" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="flags" type-id="type-id-17" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="224">
        <var-decl name="line" type-id="type-id-17" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_builder" type-id="type-id-238" id="type-id-246" />
    <typedef-decl name="gk_export_record" type-id="type-id-247" id="type-id-248" />
    <typedef-decl name="gk_expr_node" type-id="type-id-239" id="type-id-249" />
    <typedef-decl name="gk_expr_op" type-id="type-id-237" id="type-id-240" />
    <typedef-decl name="gk_expr_spec" type-id="type-id-241" id="type-id-250" />
    <typedef-decl name="gk_guard_type" type-id="type-id-244" id="type-id-251" />
    <qualified-type-def type-id="type-id-246" const="yes" id="type-id-252" />
    <pointer-type-def type-id="type-id-252" size-in-bits="64" id="type-id-253" />
    <qualified-type-def type-id="type-id-249" const="yes" id="type-id-254" />
    <pointer-type-def type-id="type-id-254" size-in-bits="64" id="type-id-242" />
    <qualified-type-def type-id="type-id-250" const="yes" id="type-id-255" />
    <pointer-type-def type-id="type-id-255" size-in-bits="64" id="type-id-256" />
    <qualified-type-def type-id="type-id-251" const="yes" id="type-id-257" />
    <pointer-type-def type-id="type-id-257" size-in-bits="64" id="type-id-154" />
    <pointer-type-def type-id="type-id-246" size-in-bits="64" id="type-id-258" />
    <pointer-type-def type-id="type-id-248" size-in-bits="64" id="type-id-155" />
    <qualified-type-def type-id="type-id-157" const="yes" id="type-id-259" />
    <pointer-type-def type-id="type-id-259" size-in-bits="64" id="type-id-243" />
    <pointer-type-def type-id="type-id-260" size-in-bits="64" id="type-id-245" />
    <class-decl name="gk_export_record" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-247" />
    <var-decl name="gk_predicate_text" type-id="type-id-196" visibility="default" />
    <function-decl name="gk_builder_context" mangled-name="gk_builder_context" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_builder_context">
      <parameter type-id="type-id-253" />
      <return type-id="type-id-52" />
    </function-decl>
    <function-decl name="gk_builder_require_present" mangled-name="gk_builder_require_present" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_builder_require_present">
      <parameter type-id="type-id-258" />
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_builder_require_identical" mangled-name="gk_builder_require_identical" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_builder_require_identical">
      <parameter type-id="type-id-258" />
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_builder_require_predicate" mangled-name="gk_builder_require_predicate" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_builder_require_predicate">
      <parameter type-id="type-id-258" />
      <parameter type-id="type-id-189" />
      <parameter type-id="type-id-243" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-190" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_builder_require_same" mangled-name="gk_builder_require_same" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_builder_require_same">
      <parameter type-id="type-id-258" />
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_builder_require_distinct" mangled-name="gk_builder_require_distinct" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_builder_require_distinct">
      <parameter type-id="type-id-258" />
      <parameter type-id="type-id-243" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_builder_require_expr" mangled-name="gk_builder_require_expr" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_builder_require_expr">
      <parameter type-id="type-id-258" />
      <parameter type-id="type-id-256" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-260">
      <parameter type-id="type-id-258" />
      <parameter type-id="type-id-91" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="builtin_guards.c" language="LANG_C11">
    <pointer-type-def type-id="type-id-91" size-in-bits="64" id="type-id-261" />
    <function-decl name="gk_guard_present" mangled-name="gk_guard_present" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_present">
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-261" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guard_identical" mangled-name="gk_guard_identical" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_identical">
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-261" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guard_same" mangled-name="gk_guard_same" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_same">
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-261" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guard_distinct" mangled-name="gk_guard_distinct" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_distinct">
      <parameter type-id="type-id-243" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-261" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guard_predicate" mangled-name="gk_guard_predicate" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_predicate">
      <parameter type-id="type-id-189" />
      <parameter type-id="type-id-243" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-190" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-261" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <var-decl name="gk_guard_type_present" type-id="type-id-257" mangled-name="gk_guard_type_present" visibility="default" elf-symbol-id="gk_guard_type_present" />
    <var-decl name="gk_guard_type_identical" type-id="type-id-257" mangled-name="gk_guard_type_identical" visibility="default" elf-symbol-id="gk_guard_type_identical" />
    <var-decl name="gk_guard_type_same" type-id="type-id-257" mangled-name="gk_guard_type_same" visibility="default" elf-symbol-id="gk_guard_type_same" />
    <var-decl name="gk_guard_type_distinct" type-id="type-id-257" mangled-name="gk_guard_type_distinct" visibility="default" elf-symbol-id="gk_guard_type_distinct" />
  </abi-instr>
  <abi-instr address-size="64" path="checkpoint.c" language="LANG_C11">
    <class-decl name="gk_checkpoint" is-struct="yes" visibility="default" id="type-id-262" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_checkpoint_type" is-struct="yes" visibility="default" id="type-id-264" is-declaration-only="yes">
      </class-decl>
    <typedef-decl name="gk_checkpoint" type-id="type-id-262" id="type-id-267" />
    <typedef-decl name="gk_checkpoint_type" type-id="type-id-264" id="type-id-268" />
    <pointer-type-def type-id="type-id-87" size-in-bits="64" id="type-id-269" />
    <qualified-type-def type-id="type-id-267" const="yes" id="type-id-270" />
    <pointer-type-def type-id="type-id-270" size-in-bits="64" id="type-id-271" />
    <qualified-type-def type-id="type-id-268" const="yes" id="type-id-272" />
    <pointer-type-def type-id="type-id-272" size-in-bits="64" id="type-id-263" />
    <pointer-type-def type-id="type-id-267" size-in-bits="64" id="type-id-273" />
    <pointer-type-def type-id="type-id-274" size-in-bits="64" id="type-id-266" />
    <pointer-type-def type-id="type-id-275" size-in-bits="64" id="type-id-265" />
    <function-decl name="gk_checkpoint_retain" mangled-name="gk_checkpoint_retain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_checkpoint_retain">
      <parameter type-id="type-id-273" />
      <return type-id="type-id-273" />
    </function-decl>
    <function-decl name="gk_checkpoint_release" mangled-name="gk_checkpoint_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_checkpoint_release">
      <parameter type-id="type-id-273" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_checkpoint_equal" mangled-name="gk_checkpoint_equal" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_checkpoint_equal">
      <parameter type-id="type-id-271" />
      <parameter type-id="type-id-271" />
      <parameter type-id="type-id-269" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-274">
      <parameter type-id="type-id-271" />
      <parameter type-id="type-id-271" />
      <parameter type-id="type-id-269" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-275">
      <parameter type-id="type-id-273" />
      <return type-id="type-id-32" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="checks.c" language="LANG_C11">
    <class-decl name="gk_checks_options" size-in-bits="192" is-struct="yes" visibility="default" id="type-id-276">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="local_context" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="global_context" type-id="type-id-52" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_guard_set" is-struct="yes" visibility="default" id="type-id-277" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_set_entry" is-struct="yes" visibility="default" id="type-id-280" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_set_slot" is-struct="yes" visibility="default" id="type-id-282" is-declaration-only="yes">
      </class-decl>
    <typedef-decl name="gk_change" type-id="type-id-283" id="type-id-284" />
    <typedef-decl name="gk_checks_options" type-id="type-id-276" id="type-id-285" />
    <typedef-decl name="gk_guard_set" type-id="type-id-277" id="type-id-286" />
    <typedef-decl name="gk_set_entry" type-id="type-id-280" id="type-id-287" />
    <typedef-decl name="gk_set_slot" type-id="type-id-282" id="type-id-288" />
    <qualified-type-def type-id="type-id-128" const="yes" id="type-id-289" />
    <pointer-type-def type-id="type-id-289" size-in-bits="64" id="type-id-290" />
    <qualified-type-def type-id="type-id-285" const="yes" id="type-id-291" />
    <pointer-type-def type-id="type-id-291" size-in-bits="64" id="type-id-292" />
    <qualified-type-def type-id="type-id-286" const="yes" id="type-id-293" />
    <pointer-type-def type-id="type-id-293" size-in-bits="64" id="type-id-294" />
    <pointer-type-def type-id="type-id-284" size-in-bits="64" id="type-id-281" />
    <pointer-type-def type-id="type-id-101" size-in-bits="64" id="type-id-295" />
    <qualified-type-def type-id="type-id-91" const="yes" id="type-id-296" />
    <pointer-type-def type-id="type-id-296" size-in-bits="64" id="type-id-297" />
    <pointer-type-def type-id="type-id-287" size-in-bits="64" id="type-id-278" />
    <pointer-type-def type-id="type-id-288" size-in-bits="64" id="type-id-279" />
    <class-decl name="gk_change" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-283" />
    <function-decl name="gk_checks_create_with" mangled-name="gk_checks_create_with" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_checks_create_with">
      <parameter type-id="type-id-294" />
      <parameter type-id="type-id-292" />
      <parameter type-id="type-id-295" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_checks_create" mangled-name="gk_checks_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_checks_create">
      <parameter type-id="type-id-294" />
      <parameter type-id="type-id-295" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_checks_retain" mangled-name="gk_checks_retain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_checks_retain">
      <parameter type-id="type-id-101" />
      <return type-id="type-id-101" />
    </function-decl>
    <function-decl name="gk_checks_release" mangled-name="gk_checks_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_checks_release">
      <parameter type-id="type-id-101" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_checks_guards" mangled-name="gk_checks_guards" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_checks_guards">
      <parameter type-id="type-id-290" />
      <parameter type-id="type-id-72" />
      <return type-id="type-id-297" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="export.c" language="LANG_C11">
    <class-decl name="gk_export_info" size-in-bits="512" is-struct="yes" visibility="default" id="type-id-298">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="guard_types" type-id="type-id-299" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="guard_type_count" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="code" type-id="type-id-299" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="code_count" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="guarded_class" type-id="type-id-300" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="object" type-id="type-id-300" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_export_update" size-in-bits="576" is-struct="yes" visibility="default" id="type-id-301">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="guard_type" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="code" type-id="type-id-299" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="code_count" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="weak_type" type-id="type-id-302" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="guarded_class" type-id="type-id-63" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="448">
        <var-decl name="object" type-id="type-id-63" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_weak_ref" size-in-bits="128" is-struct="yes" visibility="default" id="type-id-303">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="type" type-id="type-id-302" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="handle" type-id="type-id-52" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_weak_type" size-in-bits="256" is-struct="yes" visibility="default" id="type-id-304">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="create" type-id="type-id-305" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="peek" type-id="type-id-306" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="release" type-id="type-id-228" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_export_info" type-id="type-id-298" id="type-id-307" />
    <typedef-decl name="gk_export_update" type-id="type-id-301" id="type-id-308" />
    <typedef-decl name="gk_weak_ref" type-id="type-id-303" id="type-id-300" />
    <typedef-decl name="gk_weak_type" type-id="type-id-304" id="type-id-309" />
    <pointer-type-def type-id="type-id-310" size-in-bits="64" id="type-id-306" />
    <qualified-type-def type-id="type-id-28" const="yes" id="type-id-311" />
    <pointer-type-def type-id="type-id-311" size-in-bits="64" id="type-id-299" />
    <pointer-type-def type-id="type-id-28" size-in-bits="64" id="type-id-312" />
    <qualified-type-def type-id="type-id-307" const="yes" id="type-id-313" />
    <pointer-type-def type-id="type-id-313" size-in-bits="64" id="type-id-314" />
    <qualified-type-def type-id="type-id-308" const="yes" id="type-id-315" />
    <pointer-type-def type-id="type-id-315" size-in-bits="64" id="type-id-316" />
    <qualified-type-def type-id="type-id-309" const="yes" id="type-id-317" />
    <pointer-type-def type-id="type-id-317" size-in-bits="64" id="type-id-302" />
    <pointer-type-def type-id="type-id-63" size-in-bits="64" id="type-id-318" />
    <pointer-type-def type-id="type-id-319" size-in-bits="64" id="type-id-305" />
    <function-decl name="gk_guard_update_export_info" mangled-name="gk_guard_update_export_info" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_update_export_info">
      <parameter type-id="type-id-91" />
      <parameter type-id="type-id-316" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guard_export_info" mangled-name="gk_guard_export_info" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_export_info">
      <parameter type-id="type-id-205" />
      <return type-id="type-id-314" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-310">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-318" />
      <parameter type-id="type-id-312" />
      <return type-id="type-id-87" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-319">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-219" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="guard.c" language="LANG_C11">
    <class-decl name="gk_guard_spec" size-in-bits="640" is-struct="yes" visibility="default" id="type-id-320">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="source" type-id="type-id-157" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="type" type-id="type-id-154" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="args" type-id="type-id-190" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="arg_count" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="others" type-id="type-id-243" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="other_count" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="448">
        <var-decl name="user_stack" type-id="type-id-14" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="512">
        <var-decl name="is_volatile" type-id="type-id-87" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="576">
        <var-decl name="native_stack" type-id="type-id-68" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_guard_spec" type-id="type-id-320" id="type-id-321" />
    <qualified-type-def type-id="type-id-321" const="yes" id="type-id-322" />
    <pointer-type-def type-id="type-id-322" size-in-bits="64" id="type-id-323" />
    <class-decl name="gk_native_stack" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-324" />
    <class-decl name="gk_traceback" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-325" />
    <function-decl name="gk_guard_create" mangled-name="gk_guard_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_create">
      <parameter type-id="type-id-323" />
      <parameter type-id="type-id-261" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guard_retain" mangled-name="gk_guard_retain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_retain">
      <parameter type-id="type-id-91" />
      <return type-id="type-id-91" />
    </function-decl>
    <function-decl name="gk_guard_release" mangled-name="gk_guard_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_release">
      <parameter type-id="type-id-91" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_guard_source" mangled-name="gk_guard_source" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_source">
      <parameter type-id="type-id-205" />
      <return type-id="type-id-157" />
    </function-decl>
    <function-decl name="gk_guard_get_type" mangled-name="gk_guard_get_type" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_get_type">
      <parameter type-id="type-id-205" />
      <return type-id="type-id-154" />
    </function-decl>
    <function-decl name="gk_guard_args" mangled-name="gk_guard_args" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_args">
      <parameter type-id="type-id-205" />
      <parameter type-id="type-id-72" />
      <return type-id="type-id-190" />
    </function-decl>
    <function-decl name="gk_guard_others" mangled-name="gk_guard_others" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_others">
      <parameter type-id="type-id-205" />
      <parameter type-id="type-id-72" />
      <return type-id="type-id-243" />
    </function-decl>
    <function-decl name="gk_guard_user_stack" mangled-name="gk_guard_user_stack" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_user_stack">
      <parameter type-id="type-id-205" />
      <return type-id="type-id-14" />
    </function-decl>
    <function-decl name="gk_guard_native_stack" mangled-name="gk_guard_native_stack" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_native_stack">
      <parameter type-id="type-id-205" />
      <return type-id="type-id-68" />
    </function-decl>
    <function-decl name="gk_guard_is_volatile" mangled-name="gk_guard_is_volatile" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_is_volatile">
      <parameter type-id="type-id-205" />
      <return type-id="type-id-87" />
    </function-decl>
    <function-decl name="gk_guard_equal" mangled-name="gk_guard_equal" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_equal">
      <parameter type-id="type-id-205" />
      <parameter type-id="type-id-205" />
      <return type-id="type-id-87" />
    </function-decl>
    <function-decl name="gk_guard_hash" mangled-name="gk_guard_hash" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_hash">
      <parameter type-id="type-id-205" />
      <return type-id="type-id-65" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="guard_set.c" language="LANG_C11">
    <qualified-type-def type-id="type-id-294" const="yes" id="type-id-326" />
    <pointer-type-def type-id="type-id-326" size-in-bits="64" id="type-id-327" />
    <pointer-type-def type-id="type-id-286" size-in-bits="64" id="type-id-328" />
    <pointer-type-def type-id="type-id-328" size-in-bits="64" id="type-id-329" />
    <function-decl name="gk_guard_set_find" mangled-name="gk_guard_set_find" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_set_find">
      <parameter type-id="type-id-294" />
      <parameter type-id="type-id-205" />
      <return type-id="type-id-91" />
    </function-decl>
    <function-decl name="gk_guard_set_create" mangled-name="gk_guard_set_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_set_create">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-329" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guard_set_clear" mangled-name="gk_guard_set_clear" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_set_clear">
      <parameter type-id="type-id-328" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_guard_set_destroy" mangled-name="gk_guard_set_destroy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_set_destroy">
      <parameter type-id="type-id-328" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_guard_set_size" mangled-name="gk_guard_set_size" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_set_size">
      <parameter type-id="type-id-294" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_guard_set_fingerprint" mangled-name="gk_guard_set_fingerprint" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_set_fingerprint">
      <parameter type-id="type-id-294" />
      <return type-id="type-id-65" />
    </function-decl>
    <function-decl name="gk_guard_set_next" mangled-name="gk_guard_set_next" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_set_next">
      <parameter type-id="type-id-294" />
      <parameter type-id="type-id-72" />
      <return type-id="type-id-91" />
    </function-decl>
    <function-decl name="gk_guard_set_next_of" mangled-name="gk_guard_set_next_of" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_set_next_of">
      <parameter type-id="type-id-294" />
      <parameter type-id="type-id-146" />
      <parameter type-id="type-id-72" />
      <return type-id="type-id-91" />
    </function-decl>
    <function-decl name="gk_guard_set_equal" mangled-name="gk_guard_set_equal" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_set_equal">
      <parameter type-id="type-id-294" />
      <parameter type-id="type-id-294" />
      <return type-id="type-id-87" />
    </function-decl>
    <function-decl name="gk_guard_set_add" mangled-name="gk_guard_set_add" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_set_add">
      <parameter type-id="type-id-328" />
      <parameter type-id="type-id-91" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guard_set_add_all" mangled-name="gk_guard_set_add_all" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_set_add_all">
      <parameter type-id="type-id-328" />
      <parameter type-id="type-id-327" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guard_set_difference" mangled-name="gk_guard_set_difference" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_set_difference">
      <parameter type-id="type-id-294" />
      <parameter type-id="type-id-294" />
      <parameter type-id="type-id-329" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guard_set_remove_source" mangled-name="gk_guard_set_remove_source" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_set_remove_source">
      <parameter type-id="type-id-328" />
      <parameter type-id="type-id-146" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="guard_sort.c" language="LANG_C11">
    <function-decl name="gk_guards_sort" mangled-name="gk_guards_sort" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guards_sort">
      <parameter type-id="type-id-261" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="guard_text.c" language="LANG_C11">
    <enum-decl name="gk_guard_form" id="type-id-330">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_GUARD_SHORT" value="0" />
      <enumerator name="GK_GUARD_LONG" value="1" />
    </enum-decl>
    <typedef-decl name="gk_guard_form" type-id="type-id-330" id="type-id-331" />
    <pointer-type-def type-id="type-id-26" size-in-bits="64" id="type-id-332" />
    <function-decl name="gk_guard_format" mangled-name="gk_guard_format" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_format">
      <parameter type-id="type-id-205" />
      <parameter type-id="type-id-331" />
      <parameter type-id="type-id-332" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="guards_context.c" language="LANG_C11">
    <enum-decl name="gk_relation_kind" id="type-id-333">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_RELATION_DUPLICATE_INPUTS" value="0" />
      <enumerator name="GK_RELATION_STORAGE_OVERLAP" value="1" />
    </enum-decl>
    <class-decl name="gk_relation" size-in-bits="256" is-struct="yes" visibility="default" id="type-id-334">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="kind" type-id="type-id-335" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="sources" type-id="type-id-243" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="source_count" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="related_count" type-id="type-id-25" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_guards_context" type-id="type-id-336" id="type-id-337" />
    <typedef-decl name="gk_relation" type-id="type-id-334" id="type-id-338" />
    <typedef-decl name="gk_relation_kind" type-id="type-id-333" id="type-id-335" />
    <qualified-type-def type-id="type-id-337" const="yes" id="type-id-339" />
    <pointer-type-def type-id="type-id-339" size-in-bits="64" id="type-id-340" />
    <qualified-type-def type-id="type-id-338" const="yes" id="type-id-341" />
    <pointer-type-def type-id="type-id-341" size-in-bits="64" id="type-id-342" />
    <pointer-type-def type-id="type-id-337" size-in-bits="64" id="type-id-343" />
    <pointer-type-def type-id="type-id-343" size-in-bits="64" id="type-id-344" />
    <class-decl name="gk_guards_context" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-336" />
    <function-decl name="gk_guards_context_create" mangled-name="gk_guards_context_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guards_context_create">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-344" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guards_context_destroy" mangled-name="gk_guards_context_destroy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guards_context_destroy">
      <parameter type-id="type-id-343" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_guards_context_set" mangled-name="gk_guards_context_set" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guards_context_set">
      <parameter type-id="type-id-343" />
      <return type-id="type-id-328" />
    </function-decl>
    <function-decl name="gk_guards_context_install" mangled-name="gk_guards_context_install" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guards_context_install">
      <parameter type-id="type-id-343" />
      <parameter type-id="type-id-91" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guards_context_skip_install" mangled-name="gk_guards_context_skip_install" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guards_context_skip_install">
      <parameter type-id="type-id-343" />
      <parameter type-id="type-id-87" />
      <return type-id="type-id-87" />
    </function-decl>
    <function-decl name="gk_guards_context_skips_install" mangled-name="gk_guards_context_skips_install" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guards_context_skips_install">
      <parameter type-id="type-id-340" />
      <return type-id="type-id-87" />
    </function-decl>
    <function-decl name="gk_guards_context_add_duplicate_inputs" mangled-name="gk_guards_context_add_duplicate_inputs" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guards_context_add_duplicate_inputs">
      <parameter type-id="type-id-343" />
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guards_context_add_storage_overlap" mangled-name="gk_guards_context_add_storage_overlap" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guards_context_add_storage_overlap">
      <parameter type-id="type-id-343" />
      <parameter type-id="type-id-243" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guards_context_relation" mangled-name="gk_guards_context_relation" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guards_context_relation">
      <parameter type-id="type-id-340" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-342" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="reference.c" language="LANG_C11">
    <pointer-type-def type-id="type-id-205" size-in-bits="64" id="type-id-345" />
    <function-decl name="gk_checks_evaluate" mangled-name="gk_checks_evaluate" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_checks_evaluate">
      <parameter type-id="type-id-290" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-345" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-161" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="set_checkpoint.c" language="LANG_C11">
    <pointer-type-def type-id="type-id-273" size-in-bits="64" id="type-id-346" />
    <function-decl name="gk_guard_set_checkpoint" mangled-name="gk_guard_set_checkpoint" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_set_checkpoint">
      <parameter type-id="type-id-294" />
      <parameter type-id="type-id-346" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guard_set_restore" mangled-name="gk_guard_set_restore" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_set_restore">
      <parameter type-id="type-id-328" />
      <parameter type-id="type-id-271" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_checkpoint_diff_guards" mangled-name="gk_checkpoint_diff_guards" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_checkpoint_diff_guards">
      <parameter type-id="type-id-271" />
      <parameter type-id="type-id-271" />
      <parameter type-id="type-id-329" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="shape_guard.c" language="LANG_C11">
    <class-decl name="gk_shape_origin" size-in-bits="192" is-struct="yes" visibility="default" id="type-id-347">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="sloc" type-id="type-id-348" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="is_size_oblivious" type-id="type-id-87" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_sloc" size-in-bits="128" is-struct="yes" visibility="default" id="type-id-349">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="framework" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="user" type-id="type-id-28" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_shape_origin" type-id="type-id-347" id="type-id-350" />
    <typedef-decl name="gk_sloc" type-id="type-id-349" id="type-id-348" />
    <pointer-type-def type-id="type-id-350" size-in-bits="64" id="type-id-351" />
    <class-decl name="gk_traceback" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-352" />
    <function-decl name="gk_sloc_format" mangled-name="gk_sloc_format" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_sloc_format">
      <parameter type-id="type-id-348" />
      <parameter type-id="type-id-26" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_guard_shape" mangled-name="gk_guard_shape" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_shape">
      <parameter type-id="type-id-256" />
      <parameter type-id="type-id-350" />
      <parameter type-id="type-id-14" />
      <parameter type-id="type-id-261" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guard_expr" mangled-name="gk_guard_expr" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_expr">
      <parameter type-id="type-id-256" />
      <parameter type-id="type-id-261" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guard_shape_origin" mangled-name="gk_guard_shape_origin" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_shape_origin">
      <parameter type-id="type-id-205" />
      <parameter type-id="type-id-351" />
      <return type-id="type-id-87" />
    </function-decl>
    <function-decl name="gk_guard_shape_format" mangled-name="gk_guard_shape_format" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_shape_format">
      <parameter type-id="type-id-205" />
      <parameter type-id="type-id-332" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="tensor_guards.c" language="LANG_C11">
    <enum-decl name="gk_device_type" id="type-id-353">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_DEVICE_CPU" value="0" />
      <enumerator name="GK_DEVICE_CUDA" value="1" />
      <enumerator name="GK_DEVICE_META" value="2" />
      <enumerator name="GK_DEVICE_PINNED" value="3" />
    </enum-decl>
    <enum-decl name="gk_dtype" id="type-id-354">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_DTYPE_UINT8" value="0" />
      <enumerator name="GK_DTYPE_INT8" value="1" />
      <enumerator name="GK_DTYPE_INT16" value="2" />
      <enumerator name="GK_DTYPE_INT32" value="3" />
      <enumerator name="GK_DTYPE_INT64" value="4" />
      <enumerator name="GK_DTYPE_FLOAT16" value="5" />
      <enumerator name="GK_DTYPE_FLOAT32" value="6" />
      <enumerator name="GK_DTYPE_FLOAT64" value="7" />
      <enumerator name="GK_DTYPE_COMPLEX32" value="8" />
      <enumerator name="GK_DTYPE_COMPLEX64" value="9" />
      <enumerator name="GK_DTYPE_COMPLEX128" value="10" />
      <enumerator name="GK_DTYPE_BOOL" value="11" />
      <enumerator name="GK_DTYPE_QINT8" value="12" />
      <enumerator name="GK_DTYPE_QUINT8" value="13" />
      <enumerator name="GK_DTYPE_QINT32" value="14" />
      <enumerator name="GK_DTYPE_BFLOAT16" value="15" />
      <enumerator name="GK_DTYPE_QUINT4X2" value="16" />
      <enumerator name="GK_DTYPE_QUINT2X4" value="17" />
      <enumerator name="GK_DTYPE_BITS1X8" value="18" />
      <enumerator name="GK_DTYPE_BITS2X4" value="19" />
      <enumerator name="GK_DTYPE_BITS4X2" value="20" />
      <enumerator name="GK_DTYPE_BITS8" value="21" />
      <enumerator name="GK_DTYPE_BITS16" value="22" />
      <enumerator name="GK_DTYPE_FLOAT8_E5M2" value="23" />
      <enumerator name="GK_DTYPE_FLOAT8_E4M3FN" value="24" />
      <enumerator name="GK_DTYPE_FLOAT8_E5M2FNUZ" value="25" />
      <enumerator name="GK_DTYPE_FLOAT8_E4M3FNUZ" value="26" />
      <enumerator name="GK_DTYPE_UINT16" value="27" />
      <enumerator name="GK_DTYPE_UINT32" value="28" />
      <enumerator name="GK_DTYPE_UINT64" value="29" />
      <enumerator name="GK_DTYPE_UINT1" value="30" />
      <enumerator name="GK_DTYPE_UINT2" value="31" />
      <enumerator name="GK_DTYPE_UINT3" value="32" />
      <enumerator name="GK_DTYPE_UINT4" value="33" />
      <enumerator name="GK_DTYPE_UINT5" value="34" />
      <enumerator name="GK_DTYPE_UINT6" value="35" />
      <enumerator name="GK_DTYPE_UINT7" value="36" />
      <enumerator name="GK_DTYPE_INT1" value="37" />
      <enumerator name="GK_DTYPE_INT2" value="38" />
      <enumerator name="GK_DTYPE_INT3" value="39" />
      <enumerator name="GK_DTYPE_INT4" value="40" />
      <enumerator name="GK_DTYPE_INT5" value="41" />
      <enumerator name="GK_DTYPE_INT6" value="42" />
      <enumerator name="GK_DTYPE_INT7" value="43" />
      <enumerator name="GK_DTYPE_FLOAT8_E8M0FNU" value="44" />
      <enumerator name="GK_DTYPE_FLOAT4_E2M1FN_X2" value="45" />
      <enumerator name="GK_DTYPE_BCOMPLEX32" value="46" />
      <enumerator name="GK_DTYPE_FLOAT8_E5M3FNU" value="47" />
    </enum-decl>
    <array-type-def dimensions="1" type-id="type-id-10" size-in-bits="4096" id="type-id-355">
      <subrange length="64" type-id="type-id-3" id="type-id-356" />
    </array-type-def>
    <class-decl name="gk_device" size-in-bits="64" is-struct="yes" visibility="default" id="type-id-357">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="type" type-id="type-id-358" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="32">
        <var-decl name="index" type-id="type-id-359" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_tensor_desc" size-in-bits="448" is-struct="yes" visibility="default" id="type-id-360">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="dtype" type-id="type-id-361" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="96">
        <var-decl name="flags" type-id="type-id-17" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="device" type-id="type-id-362" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="rank" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="sizes" type-id="type-id-363" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="strides" type-id="type-id-363" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="offset" type-id="type-id-10" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_tensor_facts" size-in-bits="8704" is-struct="yes" visibility="default" id="type-id-364">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="desc" type-id="type-id-365" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="448">
        <var-decl name="storage" type-id="type-id-366" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="512">
        <var-decl name="sizes" type-id="type-id-355" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="4608">
        <var-decl name="strides" type-id="type-id-355" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_tensor_inspector" size-in-bits="128" is-struct="yes" visibility="default" id="type-id-367">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="describe" type-id="type-id-368" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_tensor_pattern" size-in-bits="384" is-struct="yes" visibility="default" id="type-id-369">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="like" type-id="type-id-370" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="dynamic_sizes" type-id="type-id-65" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="dynamic_strides" type-id="type-id-65" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="ignored_flags" type-id="type-id-17" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="inspector" type-id="type-id-371" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="__int32_t" type-id="type-id-39" id="type-id-372" />
    <typedef-decl name="gk_device" type-id="type-id-357" id="type-id-362" />
    <typedef-decl name="gk_device_type" type-id="type-id-353" id="type-id-358" />
    <typedef-decl name="gk_dtype" type-id="type-id-354" id="type-id-361" />
    <typedef-decl name="gk_tensor_desc" type-id="type-id-360" id="type-id-365" />
    <typedef-decl name="gk_tensor_facts" type-id="type-id-364" id="type-id-373" />
    <typedef-decl name="gk_tensor_inspector" type-id="type-id-367" id="type-id-374" />
    <typedef-decl name="gk_tensor_pattern" type-id="type-id-369" id="type-id-375" />
    <typedef-decl name="int32_t" type-id="type-id-372" id="type-id-359" />
    <typedef-decl name="uintptr_t" type-id="type-id-3" id="type-id-366" />
    <qualified-type-def type-id="type-id-365" const="yes" id="type-id-376" />
    <pointer-type-def type-id="type-id-376" size-in-bits="64" id="type-id-370" />
    <qualified-type-def type-id="type-id-374" const="yes" id="type-id-377" />
    <pointer-type-def type-id="type-id-377" size-in-bits="64" id="type-id-371" />
    <qualified-type-def type-id="type-id-375" const="yes" id="type-id-378" />
    <pointer-type-def type-id="type-id-378" size-in-bits="64" id="type-id-379" />
    <qualified-type-def type-id="type-id-10" const="yes" id="type-id-380" />
    <pointer-type-def type-id="type-id-380" size-in-bits="64" id="type-id-363" />
    <pointer-type-def type-id="type-id-373" size-in-bits="64" id="type-id-381" />
    <pointer-type-def type-id="type-id-382" size-in-bits="64" id="type-id-368" />
    <var-decl name="gk_predicate_tensor" type-id="type-id-196" visibility="default" />
    <var-decl name="gk_predicate_overlap" type-id="type-id-196" visibility="default" />
    <function-decl name="gk_builder_require_tensor" mangled-name="gk_builder_require_tensor" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_builder_require_tensor">
      <parameter type-id="type-id-258" />
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-379" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guard_tensor" mangled-name="gk_guard_tensor" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_tensor">
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-379" />
      <parameter type-id="type-id-261" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_builder_require_overlap" mangled-name="gk_builder_require_overlap" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_builder_require_overlap">
      <parameter type-id="type-id-258" />
      <parameter type-id="type-id-371" />
      <parameter type-id="type-id-243" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_guard_overlap" mangled-name="gk_guard_overlap" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_guard_overlap">
      <parameter type-id="type-id-371" />
      <parameter type-id="type-id-243" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-261" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-382">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-381" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-161" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="cache_miss.c" language="LANG_C11">
    <class-decl name="gk_inquiry" size-in-bits="320" is-struct="yes" visibility="default" id="type-id-383">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="checks" type-id="type-id-290" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="guard" type-id="type-id-205" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="test" type-id="type-id-198" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="sources" type-id="type-id-243" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="values" type-id="type-id-190" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_miss_spec" size-in-bits="384" is-struct="yes" visibility="default" id="type-id-384">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="function" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="id" type-id="type-id-102" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="scope" type-id="type-id-63" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="host" type-id="type-id-385" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_report_host" size-in-bits="384" is-struct="yes" visibility="default" id="type-id-386">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="context" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="spell" type-id="type-id-387" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="name" type-id="type-id-388" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="explain" type-id="type-id-389" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="read_line" type-id="type-id-390" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_findings" type-id="type-id-391" id="type-id-392" />
    <typedef-decl name="gk_inquiry" type-id="type-id-383" id="type-id-393" />
    <typedef-decl name="gk_miss" type-id="type-id-394" id="type-id-395" />
    <typedef-decl name="gk_miss_spec" type-id="type-id-384" id="type-id-396" />
    <typedef-decl name="gk_report_host" type-id="type-id-386" id="type-id-397" />
    <pointer-type-def type-id="type-id-398" size-in-bits="64" id="type-id-390" />
    <pointer-type-def type-id="type-id-399" size-in-bits="64" id="type-id-388" />
    <pointer-type-def type-id="type-id-400" size-in-bits="64" id="type-id-387" />
    <qualified-type-def type-id="type-id-393" const="yes" id="type-id-401" />
    <pointer-type-def type-id="type-id-401" size-in-bits="64" id="type-id-402" />
    <qualified-type-def type-id="type-id-396" const="yes" id="type-id-403" />
    <pointer-type-def type-id="type-id-403" size-in-bits="64" id="type-id-404" />
    <qualified-type-def type-id="type-id-397" const="yes" id="type-id-405" />
    <pointer-type-def type-id="type-id-405" size-in-bits="64" id="type-id-385" />
    <pointer-type-def type-id="type-id-392" size-in-bits="64" id="type-id-406" />
    <pointer-type-def type-id="type-id-395" size-in-bits="64" id="type-id-407" />
    <pointer-type-def type-id="type-id-407" size-in-bits="64" id="type-id-408" />
    <pointer-type-def type-id="type-id-409" size-in-bits="64" id="type-id-389" />
    <class-decl name="gk_findings" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-391" />
    <class-decl name="gk_miss" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-394" />
    <function-decl name="gk_miss_from_cache" mangled-name="gk_miss_from_cache" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_miss_from_cache">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-404" />
      <parameter type-id="type-id-147" />
      <parameter type-id="type-id-408" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-400">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-26" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-87" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-398">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-84" />
      <parameter type-id="type-id-26" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-87" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-399">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-146" />
      <parameter type-id="type-id-26" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-87" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-409">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-402" />
      <parameter type-id="type-id-406" />
      <return type-id="type-id-32" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="compare.c" language="LANG_C11">
    <typedef-decl name="gk_requirements" type-id="type-id-410" id="type-id-411" />
    <qualified-type-def type-id="type-id-411" const="yes" id="type-id-412" />
    <pointer-type-def type-id="type-id-412" size-in-bits="64" id="type-id-413" />
    <pointer-type-def type-id="type-id-411" size-in-bits="64" id="type-id-414" />
    <pointer-type-def type-id="type-id-414" size-in-bits="64" id="type-id-415" />
    <class-decl name="gk_requirements" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-410" />
    <function-decl name="gk_miss_compare" mangled-name="gk_miss_compare" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_miss_compare">
      <parameter type-id="type-id-407" />
      <parameter type-id="type-id-290" />
      <parameter type-id="type-id-290" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_miss_compare_requirements" mangled-name="gk_miss_compare_requirements" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_miss_compare_requirements">
      <parameter type-id="type-id-407" />
      <parameter type-id="type-id-413" />
      <parameter type-id="type-id-290" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_requirements_create" mangled-name="gk_requirements_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_requirements_create">
      <parameter type-id="type-id-290" />
      <parameter type-id="type-id-385" />
      <parameter type-id="type-id-415" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_requirements_destroy" mangled-name="gk_requirements_destroy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_requirements_destroy">
      <parameter type-id="type-id-414" />
      <return type-id="type-id-32" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="findings.c" language="LANG_C11">
    <class-decl name="gk_finding" size-in-bits="512" is-struct="yes" visibility="default" id="type-id-416">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="subject" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="aspect" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="expected" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="actual" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="remedy" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="note" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="448">
        <var-decl name="user_stack" type-id="type-id-14" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_finding" type-id="type-id-416" id="type-id-417" />
    <qualified-type-def type-id="type-id-417" const="yes" id="type-id-418" />
    <pointer-type-def type-id="type-id-418" size-in-bits="64" id="type-id-419" />
    <class-decl name="gk_traceback" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-420" />
    <function-decl name="gk_findings_add" mangled-name="gk_findings_add" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_findings_add">
      <parameter type-id="type-id-406" />
      <parameter type-id="type-id-419" />
      <return type-id="type-id-32" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="miss.c" language="LANG_C11">
    <enum-decl name="gk_report_form" id="type-id-421">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_REPORT_TEXT" value="0" />
      <enumerator name="GK_REPORT_JSON" value="1" />
    </enum-decl>
    <class-decl name="gk_cause" size-in-bits="256" is-struct="yes" visibility="default" id="type-id-422">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="count" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="pattern" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="values_vary" type-id="type-id-87" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="first" type-id="type-id-419" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_miss_entry" size-in-bits="384" is-struct="yes" visibility="default" id="type-id-423">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="id" type-id="type-id-16" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="checks" type-id="type-id-290" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="invalidation" type-id="type-id-419" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_cause" type-id="type-id-422" id="type-id-424" />
    <typedef-decl name="gk_miss_entry" type-id="type-id-423" id="type-id-425" />
    <typedef-decl name="gk_report_form" type-id="type-id-421" id="type-id-426" />
    <qualified-type-def type-id="type-id-424" const="yes" id="type-id-427" />
    <pointer-type-def type-id="type-id-427" size-in-bits="64" id="type-id-428" />
    <qualified-type-def type-id="type-id-395" const="yes" id="type-id-429" />
    <pointer-type-def type-id="type-id-429" size-in-bits="64" id="type-id-430" />
    <qualified-type-def type-id="type-id-425" const="yes" id="type-id-431" />
    <pointer-type-def type-id="type-id-431" size-in-bits="64" id="type-id-432" />
    <function-decl name="gk_miss_create" mangled-name="gk_miss_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_miss_create">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-404" />
      <parameter type-id="type-id-432" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-408" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_miss_destroy" mangled-name="gk_miss_destroy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_miss_destroy">
      <parameter type-id="type-id-407" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_miss_nearest" mangled-name="gk_miss_nearest" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_miss_nearest">
      <parameter type-id="type-id-430" />
      <return type-id="type-id-16" />
    </function-decl>
    <function-decl name="gk_miss_cause" mangled-name="gk_miss_cause" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_miss_cause">
      <parameter type-id="type-id-430" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-428" />
    </function-decl>
    <function-decl name="gk_miss_change" mangled-name="gk_miss_change" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_miss_change">
      <parameter type-id="type-id-430" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-428" />
    </function-decl>
    <function-decl name="gk_miss_format" mangled-name="gk_miss_format" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_miss_format">
      <parameter type-id="type-id-430" />
      <parameter type-id="type-id-426" />
      <parameter type-id="type-id-332" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="requirements.c" language="LANG_C11">
    <function-decl name="gk_checks_format" mangled-name="gk_checks_format" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_checks_format">
      <parameter type-id="type-id-290" />
      <parameter type-id="type-id-385" />
      <parameter type-id="type-id-426" />
      <parameter type-id="type-id-332" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="context.c" language="LANG_C11">
    <typedef-decl name="gk_sharing" type-id="type-id-433" id="type-id-434" />
    <pointer-type-def type-id="type-id-434" size-in-bits="64" id="type-id-435" />
    <pointer-type-def type-id="type-id-435" size-in-bits="64" id="type-id-436" />
    <class-decl name="gk_sharing" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-433" />
    <function-decl name="gk_sharing_create" mangled-name="gk_sharing_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_sharing_create">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-436" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_sharing_trim" mangled-name="gk_sharing_trim" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_sharing_trim">
      <parameter type-id="type-id-435" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_sharing_destroy" mangled-name="gk_sharing_destroy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_sharing_destroy">
      <parameter type-id="type-id-435" />
      <return type-id="type-id-32" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="decode.c" language="LANG_C11">
    <array-type-def dimensions="1" type-id="type-id-1" size-in-bits="512" id="type-id-437">
      <subrange length="64" type-id="type-id-3" id="type-id-356" />
    </array-type-def>
    <enum-decl name="gk_item_kind" id="type-id-438">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_ITEM_DENSE" value="0" />
      <enumerator name="GK_ITEM_STORAGE" value="1" />
      <enumerator name="GK_ITEM_TYPED_STORAGE" value="2" />
      <enumerator name="GK_ITEM_NESTED" value="3" />
      <enumerator name="GK_ITEM_SPARSE_COO" value="4" />
      <enumerator name="GK_ITEM_SPARSE_CSR" value="5" />
      <enumerator name="GK_ITEM_SPARSE_CSC" value="6" />
      <enumerator name="GK_ITEM_SPARSE_BSR" value="7" />
      <enumerator name="GK_ITEM_SPARSE_BSC" value="8" />
      <enumerator name="GK_ITEM_LOD" value="9" />
      <enumerator name="GK_ITEM_EVENT" value="10" />
    </enum-decl>
    <enum-decl name="gk_keeping" id="type-id-439">
      <underlying-type type-id="type-id-6" />
    </enum-decl>
    <enum-decl name="gk_strategy" id="type-id-440">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_SHARE_POOLED" value="0" />
      <enumerator name="GK_SHARE_DESCRIPTOR" value="1" />
      <enumerator name="GK_SHARE_NAME" value="2" />
    </enum-decl>
    <array-type-def dimensions="1" type-id="type-id-441" size-in-bits="256" id="type-id-442">
      <subrange length="4" type-id="type-id-3" id="type-id-443" />
    </array-type-def>
    <class-decl name="UT_hash_bucket" size-in-bits="128" is-struct="yes" visibility="default" id="type-id-444">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="hh_head" type-id="type-id-445" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="count" type-id="type-id-19" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="96">
        <var-decl name="expand_mult" type-id="type-id-19" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="UT_hash_handle" size-in-bits="448" is-struct="yes" visibility="default" id="type-id-446">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="tbl" type-id="type-id-447" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="prev" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="next" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="hh_prev" type-id="type-id-445" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="hh_next" type-id="type-id-445" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="key" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="keylen" type-id="type-id-19" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="416">
        <var-decl name="hashv" type-id="type-id-19" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="UT_hash_table" size-in-bits="512" is-struct="yes" visibility="default" id="type-id-448">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="buckets" type-id="type-id-449" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="num_buckets" type-id="type-id-19" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="96">
        <var-decl name="log2_num_buckets" type-id="type-id-19" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="num_items" type-id="type-id-19" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="tail" type-id="type-id-445" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="hho" type-id="type-id-450" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="ideal_chain_maxlen" type-id="type-id-19" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="352">
        <var-decl name="nonideal_items" type-id="type-id-19" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="ineff_expands" type-id="type-id-19" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="416">
        <var-decl name="noexpand" type-id="type-id-19" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="448">
        <var-decl name="signature" type-id="type-id-17" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_attachment" is-struct="yes" visibility="default" id="type-id-451" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_gpu_event" size-in-bits="544" is-struct="yes" visibility="default" id="type-id-454">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="device" type-id="type-id-359" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="32">
        <var-decl name="handle" type-id="type-id-437" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_item" size-in-bits="1408" is-struct="yes" visibility="default" id="type-id-455">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="kind" type-id="type-id-456" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="96">
        <var-decl name="flags" type-id="type-id-17" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="parts" type-id="type-id-442" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="storage" type-id="type-id-457" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="448">
        <var-decl name="dtype" type-id="type-id-361" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="480">
        <var-decl name="coalesced" type-id="type-id-87" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="512">
        <var-decl name="rank" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="576">
        <var-decl name="shape" type-id="type-id-363" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="640">
        <var-decl name="level_count" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="704">
        <var-decl name="levels" type-id="type-id-458" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="768">
        <var-decl name="event" type-id="type-id-459" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="1344">
        <var-decl name="stream" type-id="type-id-52" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_lod_level" size-in-bits="128" is-struct="yes" visibility="default" id="type-id-460">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="count" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="offsets" type-id="type-id-363" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_message" is-struct="yes" visibility="default" id="type-id-461" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_storage" is-struct="yes" visibility="default" id="type-id-469" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_written" is-struct="yes" visibility="default" id="type-id-471" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_written_key" is-struct="yes" visibility="default" id="type-id-473" is-declaration-only="yes">
      </class-decl>
    <typedef-decl name="UT_hash_bucket" type-id="type-id-444" id="type-id-474" />
    <typedef-decl name="UT_hash_handle" type-id="type-id-446" id="type-id-472" />
    <typedef-decl name="__pid_t" type-id="type-id-39" id="type-id-475" />
    <typedef-decl name="gk_attachment" type-id="type-id-451" id="type-id-476" />
    <typedef-decl name="gk_deleter_fn" type-id="type-id-104" id="type-id-470" />
    <typedef-decl name="gk_gpu_event" type-id="type-id-454" id="type-id-459" />
    <typedef-decl name="gk_item" type-id="type-id-455" id="type-id-477" />
    <typedef-decl name="gk_item_kind" type-id="type-id-438" id="type-id-456" />
    <typedef-decl name="gk_keeping" type-id="type-id-439" id="type-id-463" />
    <typedef-decl name="gk_lod_level" type-id="type-id-460" id="type-id-478" />
    <typedef-decl name="gk_message" type-id="type-id-461" id="type-id-479" />
    <typedef-decl name="gk_segment" type-id="type-id-480" id="type-id-481" />
    <typedef-decl name="gk_storage" type-id="type-id-469" id="type-id-482" />
    <typedef-decl name="gk_strategy" type-id="type-id-440" id="type-id-462" />
    <typedef-decl name="gk_tensor" type-id="type-id-483" id="type-id-484" />
    <typedef-decl name="gk_ticket" type-id="type-id-485" id="type-id-486" />
    <typedef-decl name="gk_written" type-id="type-id-471" id="type-id-487" />
    <typedef-decl name="pid_t" type-id="type-id-475" id="type-id-464" />
    <typedef-decl name="ptrdiff_t" type-id="type-id-8" id="type-id-450" />
    <pointer-type-def type-id="type-id-474" size-in-bits="64" id="type-id-449" />
    <pointer-type-def type-id="type-id-446" size-in-bits="64" id="type-id-445" />
    <pointer-type-def type-id="type-id-448" size-in-bits="64" id="type-id-447" />
    <qualified-type-def type-id="type-id-478" const="yes" id="type-id-488" />
    <pointer-type-def type-id="type-id-488" size-in-bits="64" id="type-id-458" />
    <pointer-type-def type-id="type-id-476" size-in-bits="64" id="type-id-465" />
    <pointer-type-def type-id="type-id-477" size-in-bits="64" id="type-id-468" />
    <pointer-type-def type-id="type-id-479" size-in-bits="64" id="type-id-489" />
    <pointer-type-def type-id="type-id-481" size-in-bits="64" id="type-id-452" />
    <pointer-type-def type-id="type-id-482" size-in-bits="64" id="type-id-457" />
    <pointer-type-def type-id="type-id-484" size-in-bits="64" id="type-id-441" />
    <pointer-type-def type-id="type-id-486" size-in-bits="64" id="type-id-453" />
    <pointer-type-def type-id="type-id-487" size-in-bits="64" id="type-id-467" />
    <pointer-type-def type-id="type-id-39" size-in-bits="64" id="type-id-466" />
    <class-decl name="gk_tensor" is-struct="yes" visibility="default" id="type-id-483" is-declaration-only="yes">
      </class-decl>
    <class-decl name="gk_ticket" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-485" />
    <class-decl name="gk_segment" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-480" />
    <function-decl name="gk_message_decode" mangled-name="gk_message_decode" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_message_decode">
      <parameter type-id="type-id-489" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="encode.c" language="LANG_C11">
    <array-type-def dimensions="1" type-id="type-id-10" size-in-bits="infinite" id="type-id-491">
      <subrange length="infinite" type-id="type-id-3" id="type-id-93" />
    </array-type-def>
    <class-decl name="gk_tensor" is-struct="yes" visibility="default" id="type-id-483" is-declaration-only="yes">
      </class-decl>
    <typedef-decl name="gk_fake_mode" type-id="type-id-492" id="type-id-493" />
    <qualified-type-def type-id="type-id-477" const="yes" id="type-id-494" />
    <pointer-type-def type-id="type-id-494" size-in-bits="64" id="type-id-495" />
    <pointer-type-def type-id="type-id-493" size-in-bits="64" id="type-id-490" />
    <class-decl name="gk_fake_mode" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-492" />
    <function-decl name="gk_message_add" mangled-name="gk_message_add" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_message_add">
      <parameter type-id="type-id-489" />
      <parameter type-id="type-id-495" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_message_add_tensor" mangled-name="gk_message_add_tensor" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_message_add_tensor">
      <parameter type-id="type-id-489" />
      <parameter type-id="type-id-441" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_message_set_payload" mangled-name="gk_message_set_payload" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_message_set_payload">
      <parameter type-id="type-id-489" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="gpu.c" language="LANG_C11">
    <qualified-type-def type-id="type-id-459" const="yes" id="type-id-496" />
    <pointer-type-def type-id="type-id-496" size-in-bits="64" id="type-id-497" />
    <pointer-type-def type-id="type-id-459" size-in-bits="64" id="type-id-498" />
    <function-decl name="gk_gpu_event_export" mangled-name="gk_gpu_event_export" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_gpu_event_export">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-359" />
      <parameter type-id="type-id-498" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_gpu_event_open" mangled-name="gk_gpu_event_open" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_gpu_event_open">
      <parameter type-id="type-id-497" />
      <parameter type-id="type-id-219" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="manager.c" language="LANG_C11">
    <function-decl name="gk_sharing_set_manager" mangled-name="gk_sharing_set_manager" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_sharing_set_manager">
      <parameter type-id="type-id-435" />
      <parameter type-id="type-id-28" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="message.c" language="LANG_C11">
    <class-decl name="gk_message_parts" size-in-bits="256" is-struct="yes" visibility="default" id="type-id-499">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="bytes" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="byte_count" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="descriptors" type-id="type-id-500" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="descriptor_count" type-id="type-id-25" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_message_parts" type-id="type-id-499" id="type-id-501" />
    <qualified-type-def type-id="type-id-479" const="yes" id="type-id-502" />
    <pointer-type-def type-id="type-id-502" size-in-bits="64" id="type-id-503" />
    <qualified-type-def type-id="type-id-501" const="yes" id="type-id-504" />
    <pointer-type-def type-id="type-id-504" size-in-bits="64" id="type-id-505" />
    <qualified-type-def type-id="type-id-39" const="yes" id="type-id-506" />
    <pointer-type-def type-id="type-id-506" size-in-bits="64" id="type-id-500" />
    <pointer-type-def type-id="type-id-489" size-in-bits="64" id="type-id-507" />
    <pointer-type-def type-id="type-id-501" size-in-bits="64" id="type-id-508" />
    <function-decl name="gk_message_create" mangled-name="gk_message_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_message_create">
      <parameter type-id="type-id-435" />
      <parameter type-id="type-id-462" />
      <parameter type-id="type-id-507" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_message_destroy" mangled-name="gk_message_destroy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_message_destroy">
      <parameter type-id="type-id-489" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_message_dropped_hooks" mangled-name="gk_message_dropped_hooks" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_message_dropped_hooks">
      <parameter type-id="type-id-503" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_message_payload" mangled-name="gk_message_payload" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_message_payload">
      <parameter type-id="type-id-503" />
      <parameter type-id="type-id-72" />
      <return type-id="type-id-52" />
    </function-decl>
    <function-decl name="gk_message_item" mangled-name="gk_message_item" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_message_item">
      <parameter type-id="type-id-503" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-495" />
    </function-decl>
    <function-decl name="gk_message_export" mangled-name="gk_message_export" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_message_export">
      <parameter type-id="type-id-489" />
      <parameter type-id="type-id-508" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_message_import" mangled-name="gk_message_import" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_message_import">
      <parameter type-id="type-id-435" />
      <parameter type-id="type-id-505" />
      <parameter type-id="type-id-507" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="gradients.c" language="LANG_C11">
    <typedef-decl name="gk_replicas" type-id="type-id-509" id="type-id-510" />
    <qualified-type-def type-id="type-id-510" const="yes" id="type-id-511" />
    <pointer-type-def type-id="type-id-511" size-in-bits="64" id="type-id-512" />
    <qualified-type-def type-id="type-id-484" const="yes" id="type-id-513" />
    <pointer-type-def type-id="type-id-513" size-in-bits="64" id="type-id-514" />
    <qualified-type-def type-id="type-id-514" const="yes" id="type-id-515" />
    <pointer-type-def type-id="type-id-515" size-in-bits="64" id="type-id-516" />
    <class-decl name="gk_replicas" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-509" />
    <function-decl name="gk_replicas_sum_gradients" mangled-name="gk_replicas_sum_gradients" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_replicas_sum_gradients">
      <parameter type-id="type-id-512" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-516" />
      <parameter type-id="type-id-441" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="graph.c" language="LANG_C11">
    <enum-decl name="gk_slot_kind" id="type-id-517">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_SLOT_CHILD" value="0" />
      <enumerator name="GK_SLOT_PARAMETER" value="1" />
      <enumerator name="GK_SLOT_BUFFER" value="2" />
      <enumerator name="GK_SLOT_METHOD" value="3" />
    </enum-decl>
    <class-decl name="gk_slot" size-in-bits="384" is-struct="yes" visibility="default" id="type-id-518">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="kind" type-id="type-id-519" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="name" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="key" type-id="type-id-63" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="target" type-id="type-id-63" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_slot" type-id="type-id-518" id="type-id-520" />
    <typedef-decl name="gk_slot_kind" type-id="type-id-517" id="type-id-519" />
    <typedef-decl name="gk_slot_list" type-id="type-id-521" id="type-id-522" />
    <qualified-type-def type-id="type-id-520" const="yes" id="type-id-523" />
    <pointer-type-def type-id="type-id-523" size-in-bits="64" id="type-id-524" />
    <pointer-type-def type-id="type-id-522" size-in-bits="64" id="type-id-525" />
    <class-decl name="gk_slot_list" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-521" />
    <function-decl name="gk_slot_list_add" mangled-name="gk_slot_list_add" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_slot_list_add">
      <parameter type-id="type-id-525" />
      <parameter type-id="type-id-524" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="replicate.c" language="LANG_C11">
    <enum-decl name="gk_broadcast_group" id="type-id-526">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_BROADCAST_PARAMETERS" value="0" />
      <enumerator name="GK_BROADCAST_LINKED_BUFFERS" value="1" />
      <enumerator name="GK_BROADCAST_OTHER_BUFFERS" value="2" />
    </enum-decl>
    <class-decl name="gk_broadcast" size-in-bits="512" is-struct="yes" visibility="default" id="type-id-527">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="group" type-id="type-id-528" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="devices" type-id="type-id-529" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="device_count" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="tensors" type-id="type-id-190" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="placements" type-id="type-id-530" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="tensor_count" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="bucket_bytes" type-id="type-id-531" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="448">
        <var-decl name="bucket_count" type-id="type-id-25" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_module_host" size-in-bits="576" is-struct="yes" visibility="default" id="type-id-532">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="context" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="list_slots" type-id="type-id-533" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="is_script" type-id="type-id-534" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="copy_module" type-id="type-id-535" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="wire_module" type-id="type-id-536" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="resolve_cuda_index" type-id="type-id-537" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="448">
        <var-decl name="measure_tensor" type-id="type-id-538" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="512">
        <var-decl name="broadcast" type-id="type-id-539" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_placement" size-in-bits="256" is-struct="yes" visibility="default" id="type-id-540">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="bucket" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="offset" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="bytes" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="linked" type-id="type-id-87" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_replicate_options" size-in-bits="192" is-struct="yes" visibility="default" id="type-id-541">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="detach" type-id="type-id-87" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="bucket_bytes" type-id="type-id-25" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_tensor_footprint" size-in-bits="192" is-struct="yes" visibility="default" id="type-id-542">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="device" type-id="type-id-362" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="bytes" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="requires_grad" type-id="type-id-87" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_broadcast" type-id="type-id-527" id="type-id-543" />
    <typedef-decl name="gk_broadcast_group" type-id="type-id-526" id="type-id-528" />
    <typedef-decl name="gk_module_host" type-id="type-id-532" id="type-id-544" />
    <typedef-decl name="gk_placement" type-id="type-id-540" id="type-id-545" />
    <typedef-decl name="gk_replicate_options" type-id="type-id-541" id="type-id-546" />
    <typedef-decl name="gk_tensor_footprint" type-id="type-id-542" id="type-id-547" />
    <pointer-type-def type-id="type-id-548" size-in-bits="64" id="type-id-534" />
    <qualified-type-def type-id="type-id-543" const="yes" id="type-id-549" />
    <pointer-type-def type-id="type-id-549" size-in-bits="64" id="type-id-550" />
    <qualified-type-def type-id="type-id-362" const="yes" id="type-id-551" />
    <pointer-type-def type-id="type-id-551" size-in-bits="64" id="type-id-529" />
    <qualified-type-def type-id="type-id-544" const="yes" id="type-id-552" />
    <pointer-type-def type-id="type-id-552" size-in-bits="64" id="type-id-553" />
    <qualified-type-def type-id="type-id-545" const="yes" id="type-id-554" />
    <pointer-type-def type-id="type-id-554" size-in-bits="64" id="type-id-530" />
    <qualified-type-def type-id="type-id-546" const="yes" id="type-id-555" />
    <pointer-type-def type-id="type-id-555" size-in-bits="64" id="type-id-556" />
    <qualified-type-def type-id="type-id-25" const="yes" id="type-id-557" />
    <pointer-type-def type-id="type-id-557" size-in-bits="64" id="type-id-531" />
    <pointer-type-def type-id="type-id-510" size-in-bits="64" id="type-id-558" />
    <pointer-type-def type-id="type-id-558" size-in-bits="64" id="type-id-559" />
    <pointer-type-def type-id="type-id-547" size-in-bits="64" id="type-id-560" />
    <pointer-type-def type-id="type-id-359" size-in-bits="64" id="type-id-561" />
    <pointer-type-def type-id="type-id-562" size-in-bits="64" id="type-id-539" />
    <pointer-type-def type-id="type-id-563" size-in-bits="64" id="type-id-537" />
    <pointer-type-def type-id="type-id-564" size-in-bits="64" id="type-id-533" />
    <pointer-type-def type-id="type-id-565" size-in-bits="64" id="type-id-538" />
    <pointer-type-def type-id="type-id-566" size-in-bits="64" id="type-id-536" />
    <pointer-type-def type-id="type-id-567" size-in-bits="64" id="type-id-535" />
    <function-decl name="gk_replicate" mangled-name="gk_replicate" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_replicate">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-553" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-190" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-556" />
      <parameter type-id="type-id-559" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_replicas_release" mangled-name="gk_replicas_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_replicas_release">
      <parameter type-id="type-id-558" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_replicas_root" mangled-name="gk_replicas_root" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_replicas_root">
      <parameter type-id="type-id-512" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-63" />
    </function-decl>
    <function-decl name="gk_replicas_tensor_count" mangled-name="gk_replicas_tensor_count" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_replicas_tensor_count">
      <parameter type-id="type-id-512" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_replicas_original" mangled-name="gk_replicas_original" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_replicas_original">
      <parameter type-id="type-id-512" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-63" />
    </function-decl>
    <function-decl name="gk_replicas_copy" mangled-name="gk_replicas_copy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_replicas_copy">
      <parameter type-id="type-id-512" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-63" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-548">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-63" />
      <return type-id="type-id-87" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-564">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-525" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-565">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-560" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-566">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-524" />
      <parameter type-id="type-id-190" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-567">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-318" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-562">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-550" />
      <parameter type-id="type-id-318" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-563">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-561" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="shared_storage.c" language="LANG_C11">
    <class-decl name="gk_location" size-in-bits="384" is-struct="yes" visibility="default" id="type-id-568">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="strategy" type-id="type-id-462" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="32">
        <var-decl name="descriptor" type-id="type-id-39" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="device" type-id="type-id-65" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="inode" type-id="type-id-65" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="offset" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="name" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="manager" type-id="type-id-28" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_location" type-id="type-id-568" id="type-id-569" />
    <qualified-type-def type-id="type-id-482" const="yes" id="type-id-570" />
    <pointer-type-def type-id="type-id-570" size-in-bits="64" id="type-id-571" />
    <pointer-type-def type-id="type-id-569" size-in-bits="64" id="type-id-572" />
    <pointer-type-def type-id="type-id-457" size-in-bits="64" id="type-id-573" />
    <function-decl name="gk_sharing_allocate" mangled-name="gk_sharing_allocate" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_sharing_allocate">
      <parameter type-id="type-id-435" />
      <parameter type-id="type-id-462" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-573" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_sharing_share" mangled-name="gk_sharing_share" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_sharing_share">
      <parameter type-id="type-id-435" />
      <parameter type-id="type-id-462" />
      <parameter type-id="type-id-457" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_storage_locate" mangled-name="gk_storage_locate" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_storage_locate">
      <parameter type-id="type-id-571" />
      <parameter type-id="type-id-572" />
      <return type-id="type-id-87" />
    </function-decl>
    <function-decl name="gk_sharing_open_descriptor" mangled-name="gk_sharing_open_descriptor" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_sharing_open_descriptor">
      <parameter type-id="type-id-435" />
      <parameter type-id="type-id-39" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-573" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_sharing_open_name" mangled-name="gk_sharing_open_name" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_sharing_open_name">
      <parameter type-id="type-id-435" />
      <parameter type-id="type-id-28" />
      <parameter type-id="type-id-28" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-361" />
      <parameter type-id="type-id-573" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_storage_begin_handoff" mangled-name="gk_storage_begin_handoff" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_storage_begin_handoff">
      <parameter type-id="type-id-457" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_storage_end_handoff" mangled-name="gk_storage_end_handoff" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_storage_end_handoff">
      <parameter type-id="type-id-457" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="socket.c" language="LANG_C11">
    <typedef-decl name="gk_resume_fn" type-id="type-id-574" id="type-id-575" />
    <pointer-type-def type-id="type-id-576" size-in-bits="64" id="type-id-574" />
    <function-decl name="gk_message_send" mangled-name="gk_message_send" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_message_send">
      <parameter type-id="type-id-489" />
      <parameter type-id="type-id-39" />
      <parameter type-id="type-id-575" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_message_try_send" mangled-name="gk_message_try_send" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_message_try_send">
      <parameter type-id="type-id-489" />
      <parameter type-id="type-id-39" />
      <parameter type-id="type-id-269" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_message_receive" mangled-name="gk_message_receive" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_message_receive">
      <parameter type-id="type-id-435" />
      <parameter type-id="type-id-39" />
      <parameter type-id="type-id-575" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-507" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-576">
      <parameter type-id="type-id-52" />
      <return type-id="type-id-87" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="builtin.c" language="LANG_C11">
    <enum-decl name="gk_field_type" id="type-id-577">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_FIELD_BOOL" value="0" />
      <enumerator name="GK_FIELD_I8" value="1" />
      <enumerator name="GK_FIELD_U8" value="2" />
      <enumerator name="GK_FIELD_I16" value="3" />
      <enumerator name="GK_FIELD_U16" value="4" />
      <enumerator name="GK_FIELD_I32" value="5" />
      <enumerator name="GK_FIELD_U32" value="6" />
      <enumerator name="GK_FIELD_I64" value="7" />
      <enumerator name="GK_FIELD_U64" value="8" />
      <enumerator name="GK_FIELD_F32" value="9" />
      <enumerator name="GK_FIELD_F64" value="10" />
      <enumerator name="GK_FIELD_POINTER" value="11" />
    </enum-decl>
    <class-decl name="gk_source_type" size-in-bits="320" is-struct="yes" visibility="default" id="type-id-578">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="name" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="load" type-id="type-id-579" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="prove" type-id="type-id-580" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="emit" type-id="type-id-581" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="gk_step" size-in-bits="320" is-struct="yes" visibility="default" id="type-id-582">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="type" type-id="type-id-583" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="host" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="operand" type-id="type-id-63" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="runtime" type-id="type-id-70" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_field_type" type-id="type-id-577" id="type-id-584" />
    <typedef-decl name="gk_source_type" type-id="type-id-578" id="type-id-585" />
    <typedef-decl name="gk_step" type-id="type-id-582" id="type-id-156" />
    <pointer-type-def type-id="type-id-586" size-in-bits="64" id="type-id-580" />
    <qualified-type-def type-id="type-id-585" const="yes" id="type-id-587" />
    <pointer-type-def type-id="type-id-587" size-in-bits="64" id="type-id-583" />
    <qualified-type-def type-id="type-id-156" const="yes" id="type-id-588" />
    <pointer-type-def type-id="type-id-588" size-in-bits="64" id="type-id-589" />
    <pointer-type-def type-id="type-id-590" size-in-bits="64" id="type-id-581" />
    <pointer-type-def type-id="type-id-591" size-in-bits="64" id="type-id-579" />
    <class-decl name="gk_recorder" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-592" />
    <var-decl name="gk_source_type_scope" type-id="type-id-587" mangled-name="gk_source_type_scope" visibility="default" elf-symbol-id="gk_source_type_scope" />
    <var-decl name="gk_source_type_constant" type-id="type-id-587" mangled-name="gk_source_type_constant" visibility="default" elf-symbol-id="gk_source_type_constant" />
    <var-decl name="gk_source_type_field" type-id="type-id-587" mangled-name="gk_source_type_field" visibility="default" elf-symbol-id="gk_source_type_field" />
    <function-decl name="gk_source_field" mangled-name="gk_source_field" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_field">
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-28" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-584" />
      <parameter type-id="type-id-17" />
      <parameter type-id="type-id-181" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-586">
      <parameter type-id="type-id-589" />
      <parameter type-id="type-id-202" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-318" />
      <return type-id="type-id-87" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-590">
      <parameter type-id="type-id-589" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
    <function-type size-in-bits="64" id="type-id-591">
      <parameter type-id="type-id-589" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-318" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-161" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="kind.c" language="LANG_C11">
    <enum-decl name="gk_namespace" id="type-id-593">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_NAMESPACE_NONE" value="0" />
      <enumerator name="GK_NAMESPACE_LOCAL" value="1" />
      <enumerator name="GK_NAMESPACE_GLOBAL" value="2" />
    </enum-decl>
    <enum-decl name="gk_source_kind" id="type-id-594">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_SOURCE_LOCAL" value="0" />
      <enumerator name="GK_SOURCE_GLOBAL" value="1" />
      <enumerator name="GK_SOURCE_LOCAL_SPECIALIZED_MODULE" value="2" />
      <enumerator name="GK_SOURCE_GLOBAL_SPECIALIZED_MODULE" value="3" />
      <enumerator name="GK_SOURCE_CONSTANT" value="4" />
      <enumerator name="GK_SOURCE_RANDOM_VALUE" value="5" />
      <enumerator name="GK_SOURCE_SHAPE_ENV" value="6" />
      <enumerator name="GK_SOURCE_LOCAL_FSDP_MODULE" value="7" />
      <enumerator name="GK_SOURCE_GLOBAL_FSDP_MODULE" value="8" />
      <enumerator name="GK_SOURCE_BACKWARD_STATE" value="9" />
      <enumerator name="GK_SOURCE_EPHEMERAL" value="10" />
      <enumerator name="GK_SOURCE_SYNTHETIC_LOCAL" value="11" />
      <enumerator name="GK_SOURCE_LOCAL_UNSPECIALIZED_MODULE" value="12" />
      <enumerator name="GK_SOURCE_GLOBAL_UNSPECIALIZED_MODULE" value="13" />
      <enumerator name="GK_SOURCE_LOCAL_UNSPECIALIZED_BUILTIN_MODULE" value="14" />
      <enumerator name="GK_SOURCE_GLOBAL_UNSPECIALIZED_BUILTIN_MODULE" value="15" />
      <enumerator name="GK_SOURCE_TEMP_LOCAL" value="16" />
    </enum-decl>
    <typedef-decl name="gk_namespace" type-id="type-id-593" id="type-id-595" />
    <typedef-decl name="gk_source_kind" type-id="type-id-594" id="type-id-596" />
    <pointer-type-def type-id="type-id-595" size-in-bits="64" id="type-id-597" />
    <function-decl name="gk_source_kind_text" mangled-name="gk_source_kind_text" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_kind_text">
      <parameter type-id="type-id-596" />
      <return type-id="type-id-28" />
    </function-decl>
    <function-decl name="gk_source_kind_is" mangled-name="gk_source_kind_is" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_kind_is">
      <parameter type-id="type-id-596" />
      <parameter type-id="type-id-17" />
      <return type-id="type-id-87" />
    </function-decl>
    <function-decl name="gk_source_kind_select" mangled-name="gk_source_kind_select" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_kind_select">
      <parameter type-id="type-id-596" />
      <parameter type-id="type-id-597" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="lookup.c" language="LANG_C11">
    <class-decl name="gk_source" is-struct="yes" visibility="default" id="type-id-134" is-declaration-only="yes">
      </class-decl>
    <typedef-decl name="__uint16_t" type-id="type-id-598" id="type-id-599" />
    <typedef-decl name="__uint8_t" type-id="type-id-600" id="type-id-601" />
    <typedef-decl name="gk_lookup" type-id="type-id-602" id="type-id-603" />
    <typedef-decl name="uint16_t" type-id="type-id-599" id="type-id-158" />
    <typedef-decl name="uint8_t" type-id="type-id-601" id="type-id-159" />
    <type-decl name="unsigned char" size-in-bits="8" id="type-id-600" />
    <type-decl name="unsigned short int" size-in-bits="16" id="type-id-598" />
    <pointer-type-def type-id="type-id-603" size-in-bits="64" id="type-id-604" />
    <pointer-type-def type-id="type-id-604" size-in-bits="64" id="type-id-605" />
    <class-decl name="gk_lookup" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-602" />
    <function-decl name="gk_lookup_create" mangled-name="gk_lookup_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_lookup_create">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-605" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_lookup_destroy" mangled-name="gk_lookup_destroy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_lookup_destroy">
      <parameter type-id="type-id-604" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_lookup_value" mangled-name="gk_lookup_value" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_lookup_value">
      <parameter type-id="type-id-604" />
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-318" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-161" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="source.c" language="LANG_C11">
    <class-decl name="gk_source_spec" size-in-bits="512" is-struct="yes" visibility="default" id="type-id-606">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="type" type-id="type-id-583" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="base" type-id="type-id-157" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="kind" type-id="type-id-596" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="name" type-id="type-id-28" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="operand" type-id="type-id-63" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="448">
        <var-decl name="flags" type-id="type-id-17" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_source_spec" type-id="type-id-606" id="type-id-607" />
    <qualified-type-def type-id="type-id-607" const="yes" id="type-id-608" />
    <pointer-type-def type-id="type-id-608" size-in-bits="64" id="type-id-609" />
    <function-decl name="gk_source_create" mangled-name="gk_source_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_create">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-609" />
      <parameter type-id="type-id-181" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_source_retain" mangled-name="gk_source_retain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_retain">
      <parameter type-id="type-id-157" />
      <return type-id="type-id-157" />
    </function-decl>
    <function-decl name="gk_source_release" mangled-name="gk_source_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_release">
      <parameter type-id="type-id-157" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_source_base" mangled-name="gk_source_base" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_base">
      <parameter type-id="type-id-146" />
      <return type-id="type-id-157" />
    </function-decl>
    <function-decl name="gk_source_root" mangled-name="gk_source_root" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_root">
      <parameter type-id="type-id-157" />
      <return type-id="type-id-157" />
    </function-decl>
    <function-decl name="gk_source_depth" mangled-name="gk_source_depth" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_depth">
      <parameter type-id="type-id-146" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_source_derives_from" mangled-name="gk_source_derives_from" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_derives_from">
      <parameter type-id="type-id-146" />
      <parameter type-id="type-id-146" />
      <return type-id="type-id-87" />
    </function-decl>
    <function-decl name="gk_source_runtime" mangled-name="gk_source_runtime" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_runtime">
      <parameter type-id="type-id-146" />
      <return type-id="type-id-70" />
    </function-decl>
    <function-decl name="gk_source_get_kind" mangled-name="gk_source_get_kind" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_get_kind">
      <parameter type-id="type-id-146" />
      <return type-id="type-id-596" />
    </function-decl>
    <function-decl name="gk_source_hash" mangled-name="gk_source_hash" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_hash">
      <parameter type-id="type-id-146" />
      <return type-id="type-id-65" />
    </function-decl>
    <function-decl name="gk_source_step" mangled-name="gk_source_step" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_step">
      <parameter type-id="type-id-146" />
      <return type-id="type-id-589" />
    </function-decl>
    <function-decl name="gk_source_flags" mangled-name="gk_source_flags" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_flags">
      <parameter type-id="type-id-146" />
      <return type-id="type-id-17" />
    </function-decl>
    <function-decl name="gk_source_name" mangled-name="gk_source_name" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_name">
      <parameter type-id="type-id-146" />
      <parameter type-id="type-id-26" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-25" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="walk.c" language="LANG_C11">
    <typedef-decl name="gk_source_transform_fn" type-id="type-id-610" id="type-id-611" />
    <pointer-type-def type-id="type-id-612" size-in-bits="64" id="type-id-610" />
    <function-decl name="gk_source_emit" mangled-name="gk_source_emit" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_emit">
      <parameter type-id="type-id-146" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_source_clone" mangled-name="gk_source_clone" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_source_clone">
      <parameter type-id="type-id-146" />
      <parameter type-id="type-id-611" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-181" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-612">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-181" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="dlpack.c" language="LANG_C11">
    <enum-decl name="DLDeviceType" naming-typedef-id="type-id-613" id="type-id-614">
      <underlying-type type-id="type-id-6" />
      <enumerator name="kDLCPU" value="1" />
      <enumerator name="kDLCUDA" value="2" />
      <enumerator name="kDLCUDAHost" value="3" />
      <enumerator name="kDLOpenCL" value="4" />
      <enumerator name="kDLVulkan" value="7" />
      <enumerator name="kDLMetal" value="8" />
      <enumerator name="kDLVPI" value="9" />
      <enumerator name="kDLROCM" value="10" />
      <enumerator name="kDLROCMHost" value="11" />
      <enumerator name="kDLExtDev" value="12" />
      <enumerator name="kDLCUDAManaged" value="13" />
    </enum-decl>
    <class-decl name="DLDataType" size-in-bits="32" is-struct="yes" naming-typedef-id="type-id-615" visibility="default" id="type-id-616">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="code" type-id="type-id-159" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="8">
        <var-decl name="bits" type-id="type-id-159" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="16">
        <var-decl name="lanes" type-id="type-id-158" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="DLDevice" size-in-bits="64" is-struct="yes" naming-typedef-id="type-id-617" visibility="default" id="type-id-618">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="device_type" type-id="type-id-613" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="32">
        <var-decl name="device_id" type-id="type-id-39" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="DLManagedTensor" size-in-bits="512" is-struct="yes" visibility="default" id="type-id-619">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="dl_tensor" type-id="type-id-620" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="manager_ctx" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="448">
        <var-decl name="deleter" type-id="type-id-621" visibility="default" />
      </data-member>
    </class-decl>
    <class-decl name="DLTensor" size-in-bits="384" is-struct="yes" naming-typedef-id="type-id-620" visibility="default" id="type-id-622">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="data" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="device" type-id="type-id-617" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="ndim" type-id="type-id-39" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="160">
        <var-decl name="dtype" type-id="type-id-615" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="shape" type-id="type-id-623" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="strides" type-id="type-id-623" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="320">
        <var-decl name="byte_offset" type-id="type-id-65" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="DLDataType" type-id="type-id-616" id="type-id-615" />
    <typedef-decl name="DLDevice" type-id="type-id-618" id="type-id-617" />
    <typedef-decl name="DLDeviceType" type-id="type-id-614" id="type-id-613" />
    <typedef-decl name="DLManagedTensor" type-id="type-id-619" id="type-id-624" />
    <typedef-decl name="DLTensor" type-id="type-id-622" id="type-id-620" />
    <pointer-type-def type-id="type-id-619" size-in-bits="64" id="type-id-625" />
    <pointer-type-def type-id="type-id-624" size-in-bits="64" id="type-id-626" />
    <pointer-type-def type-id="type-id-626" size-in-bits="64" id="type-id-627" />
    <pointer-type-def type-id="type-id-628" size-in-bits="64" id="type-id-629" />
    <pointer-type-def type-id="type-id-629" size-in-bits="64" id="type-id-630" />
    <pointer-type-def type-id="type-id-441" size-in-bits="64" id="type-id-631" />
    <pointer-type-def type-id="type-id-10" size-in-bits="64" id="type-id-623" />
    <pointer-type-def type-id="type-id-632" size-in-bits="64" id="type-id-621" />
    <class-decl name="DLManagedTensorVersioned" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-628" />
    <function-decl name="gk_tensor_to_dlpack" mangled-name="gk_tensor_to_dlpack" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_to_dlpack">
      <parameter type-id="type-id-441" />
      <parameter type-id="type-id-627" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tensor_from_dlpack" mangled-name="gk_tensor_from_dlpack" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_from_dlpack">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-626" />
      <parameter type-id="type-id-631" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tensor_to_dlpack_versioned" mangled-name="gk_tensor_to_dlpack_versioned" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_to_dlpack_versioned">
      <parameter type-id="type-id-441" />
      <parameter type-id="type-id-630" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tensor_from_dlpack_versioned" mangled-name="gk_tensor_from_dlpack_versioned" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_from_dlpack_versioned">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-629" />
      <parameter type-id="type-id-631" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-632">
      <parameter type-id="type-id-625" />
      <return type-id="type-id-32" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="fake_mode.c" language="LANG_C11">
    <class-decl name="gk_fake_mode_options" size-in-bits="320" is-struct="yes" visibility="default" id="type-id-633">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="object" type-id="type-id-63" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="cleanup_shape_env" type-id="type-id-634" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="allocated_at" type-id="type-id-14" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_fake_mode_options" type-id="type-id-633" id="type-id-635" />
    <qualified-type-def type-id="type-id-493" const="yes" id="type-id-636" />
    <pointer-type-def type-id="type-id-636" size-in-bits="64" id="type-id-637" />
    <qualified-type-def type-id="type-id-635" const="yes" id="type-id-638" />
    <pointer-type-def type-id="type-id-638" size-in-bits="64" id="type-id-639" />
    <pointer-type-def type-id="type-id-490" size-in-bits="64" id="type-id-640" />
    <pointer-type-def type-id="type-id-641" size-in-bits="64" id="type-id-634" />
    <function-decl name="gk_fake_mode_create" mangled-name="gk_fake_mode_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_fake_mode_create">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-639" />
      <parameter type-id="type-id-640" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_fake_mode_retain" mangled-name="gk_fake_mode_retain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_fake_mode_retain">
      <parameter type-id="type-id-490" />
      <return type-id="type-id-490" />
    </function-decl>
    <function-decl name="gk_fake_mode_release" mangled-name="gk_fake_mode_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_fake_mode_release">
      <parameter type-id="type-id-490" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_fake_mode_object" mangled-name="gk_fake_mode_object" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_fake_mode_object">
      <parameter type-id="type-id-637" />
      <return type-id="type-id-63" />
    </function-decl>
    <function-decl name="gk_fake_mode_allocated_at" mangled-name="gk_fake_mode_allocated_at" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_fake_mode_allocated_at">
      <parameter type-id="type-id-637" />
      <return type-id="type-id-14" />
    </function-decl>
    <function-decl name="gk_fake_mode_cleanup" mangled-name="gk_fake_mode_cleanup" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_fake_mode_cleanup">
      <parameter type-id="type-id-490" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tensor_make_fake" mangled-name="gk_tensor_make_fake" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_make_fake">
      <parameter type-id="type-id-441" />
      <parameter type-id="type-id-490" />
      <parameter type-id="type-id-631" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tensor_fake_mode" mangled-name="gk_tensor_fake_mode" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_fake_mode">
      <parameter type-id="type-id-514" />
      <return type-id="type-id-490" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-641">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="overlap.c" language="LANG_C11">
    <enum-decl name="gk_overlap" id="type-id-642">
      <underlying-type type-id="type-id-6" />
      <enumerator name="GK_OVERLAP_NO" value="0" />
      <enumerator name="GK_OVERLAP_MAYBE" value="1" />
      <enumerator name="GK_OVERLAP_YES" value="2" />
    </enum-decl>
    <typedef-decl name="gk_overlap" type-id="type-id-642" id="type-id-643" />
    <class-decl name="gk_fake_mode" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-644" />
    <function-decl name="gk_tensor_desc_overlap" mangled-name="gk_tensor_desc_overlap" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_desc_overlap">
      <parameter type-id="type-id-370" />
      <parameter type-id="type-id-366" />
      <parameter type-id="type-id-370" />
      <parameter type-id="type-id-366" />
      <return type-id="type-id-643" />
    </function-decl>
    <function-decl name="gk_tensor_overlap" mangled-name="gk_tensor_overlap" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_overlap">
      <parameter type-id="type-id-514" />
      <parameter type-id="type-id-514" />
      <return type-id="type-id-643" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="storage.c" language="LANG_C11">
    <typedef-decl name="gk_weak_storage" type-id="type-id-645" id="type-id-646" />
    <qualified-type-def type-id="type-id-646" const="yes" id="type-id-647" />
    <pointer-type-def type-id="type-id-647" size-in-bits="64" id="type-id-648" />
    <pointer-type-def type-id="type-id-646" size-in-bits="64" id="type-id-649" />
    <class-decl name="gk_weak_storage" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-645" />
    <function-decl name="gk_device_type_name" mangled-name="gk_device_type_name" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_device_type_name">
      <parameter type-id="type-id-358" />
      <return type-id="type-id-28" />
    </function-decl>
    <function-decl name="gk_storage_wrap" mangled-name="gk_storage_wrap" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_storage_wrap">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-362" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-470" />
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-573" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_storage_create" mangled-name="gk_storage_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_storage_create">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-573" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_storage_create_meta" mangled-name="gk_storage_create_meta" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_storage_create_meta">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-573" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_storage_grow" mangled-name="gk_storage_grow" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_storage_grow">
      <parameter type-id="type-id-457" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_storage_retain" mangled-name="gk_storage_retain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_storage_retain">
      <parameter type-id="type-id-457" />
      <return type-id="type-id-457" />
    </function-decl>
    <function-decl name="gk_storage_release" mangled-name="gk_storage_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_storage_release">
      <parameter type-id="type-id-457" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_storage_data" mangled-name="gk_storage_data" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_storage_data">
      <parameter type-id="type-id-571" />
      <return type-id="type-id-52" />
    </function-decl>
    <function-decl name="gk_storage_bytes" mangled-name="gk_storage_bytes" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_storage_bytes">
      <parameter type-id="type-id-571" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_storage_device" mangled-name="gk_storage_device" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_storage_device">
      <parameter type-id="type-id-571" />
      <return type-id="type-id-362" />
    </function-decl>
    <function-decl name="gk_storage_weaken" mangled-name="gk_storage_weaken" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_storage_weaken">
      <parameter type-id="type-id-457" />
      <return type-id="type-id-649" />
    </function-decl>
    <function-decl name="gk_weak_storage_release" mangled-name="gk_weak_storage_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_weak_storage_release">
      <parameter type-id="type-id-649" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_weak_storage_expired" mangled-name="gk_weak_storage_expired" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_weak_storage_expired">
      <parameter type-id="type-id-648" />
      <return type-id="type-id-87" />
    </function-decl>
    <function-decl name="gk_weak_storage_upgrade" mangled-name="gk_weak_storage_upgrade" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_weak_storage_upgrade">
      <parameter type-id="type-id-649" />
      <return type-id="type-id-457" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="tensor.c" language="LANG_C11">
    <function-decl name="gk_dtype_name" mangled-name="gk_dtype_name" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_dtype_name">
      <parameter type-id="type-id-361" />
      <return type-id="type-id-28" />
    </function-decl>
    <function-decl name="gk_dtype_bytes" mangled-name="gk_dtype_bytes" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_dtype_bytes">
      <parameter type-id="type-id-361" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_tensor_desc_extent" mangled-name="gk_tensor_desc_extent" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_desc_extent">
      <parameter type-id="type-id-370" />
      <parameter type-id="type-id-72" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tensor_create" mangled-name="gk_tensor_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_create">
      <parameter type-id="type-id-457" />
      <parameter type-id="type-id-370" />
      <parameter type-id="type-id-631" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tensor_zeros" mangled-name="gk_tensor_zeros" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_zeros">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-370" />
      <parameter type-id="type-id-631" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tensor_retain" mangled-name="gk_tensor_retain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_retain">
      <parameter type-id="type-id-441" />
      <return type-id="type-id-441" />
    </function-decl>
    <function-decl name="gk_tensor_release" mangled-name="gk_tensor_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_release">
      <parameter type-id="type-id-441" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_tensor_describe" mangled-name="gk_tensor_describe" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_describe">
      <parameter type-id="type-id-514" />
      <return type-id="type-id-370" />
    </function-decl>
    <function-decl name="gk_tensor_storage" mangled-name="gk_tensor_storage" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_storage">
      <parameter type-id="type-id-514" />
      <return type-id="type-id-457" />
    </function-decl>
    <function-decl name="gk_tensor_element_count" mangled-name="gk_tensor_element_count" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_element_count">
      <parameter type-id="type-id-514" />
      <return type-id="type-id-10" />
    </function-decl>
    <function-decl name="gk_tensor_data" mangled-name="gk_tensor_data" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tensor_data">
      <parameter type-id="type-id-514" />
      <return type-id="type-id-52" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="add_guard.c" language="LANG_C11">
    <class-decl name="gk_scope" size-in-bits="384" is-struct="yes" visibility="default" id="type-id-650">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="leave" type-id="type-id-651" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="context" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="saved" type-id="type-id-652" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_scope" type-id="type-id-650" id="type-id-653" />
    <array-type-def dimensions="1" type-id="type-id-52" size-in-bits="256" id="type-id-652">
      <subrange length="4" type-id="type-id-3" id="type-id-443" />
    </array-type-def>
    <qualified-type-def type-id="type-id-653" const="yes" id="type-id-654" />
    <pointer-type-def type-id="type-id-654" size-in-bits="64" id="type-id-655" />
    <pointer-type-def type-id="type-id-653" size-in-bits="64" id="type-id-656" />
    <pointer-type-def type-id="type-id-657" size-in-bits="64" id="type-id-651" />
    <function-decl name="gk_tracing_guard" mangled-name="gk_tracing_guard" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_guard">
      <parameter type-id="type-id-157" />
      <parameter type-id="type-id-154" />
      <parameter type-id="type-id-190" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tracing_add_guard" mangled-name="gk_tracing_add_guard" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_add_guard">
      <parameter type-id="type-id-91" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tracing_add_guards" mangled-name="gk_tracing_add_guards" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_add_guards">
      <parameter type-id="type-id-327" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tracing_enter_skip_install" mangled-name="gk_tracing_enter_skip_install" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_enter_skip_install">
      <parameter type-id="type-id-656" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-657">
      <parameter type-id="type-id-655" />
      <parameter type-id="type-id-12" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="compile_context.c" language="LANG_C11">
    <typedef-decl name="gk_compile_context" type-id="type-id-658" id="type-id-659" />
    <qualified-type-def type-id="type-id-659" const="yes" id="type-id-660" />
    <pointer-type-def type-id="type-id-660" size-in-bits="64" id="type-id-661" />
    <pointer-type-def type-id="type-id-659" size-in-bits="64" id="type-id-662" />
    <pointer-type-def type-id="type-id-662" size-in-bits="64" id="type-id-663" />
    <class-decl name="gk_compile_context" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-658" />
    <function-decl name="gk_compile_context_create" mangled-name="gk_compile_context_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_compile_context_create">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-16" />
      <parameter type-id="type-id-663" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_compile_context_destroy" mangled-name="gk_compile_context_destroy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_compile_context_destroy">
      <parameter type-id="type-id-662" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_compile_context_enter" mangled-name="gk_compile_context_enter" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_compile_context_enter">
      <parameter type-id="type-id-656" />
      <parameter type-id="type-id-662" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_compile_context_current" mangled-name="gk_compile_context_current" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_compile_context_current">
      <return type-id="type-id-662" />
    </function-decl>
    <function-decl name="gk_compile_context_require" mangled-name="gk_compile_context_require" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_compile_context_require">
      <parameter type-id="type-id-663" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_compile_context_trace_id" mangled-name="gk_compile_context_trace_id" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_compile_context_trace_id">
      <parameter type-id="type-id-661" />
      <return type-id="type-id-22" />
    </function-decl>
    <function-decl name="gk_compile_context_set_attempt" mangled-name="gk_compile_context_set_attempt" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_compile_context_set_attempt">
      <parameter type-id="type-id-662" />
      <parameter type-id="type-id-17" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_compile_context_add_shape_guard" mangled-name="gk_compile_context_add_shape_guard" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_compile_context_add_shape_guard">
      <parameter type-id="type-id-662" />
      <parameter type-id="type-id-28" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_compile_context_shape_guard" mangled-name="gk_compile_context_shape_guard" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_compile_context_shape_guard">
      <parameter type-id="type-id-661" />
      <parameter type-id="type-id-25" />
      <return type-id="type-id-28" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="context.c" language="LANG_C11">
    <class-decl name="gk_tracing_fields" size-in-bits="448" is-struct="yes" visibility="default" id="type-id-664">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="fake_mode" type-id="type-id-490" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="forward_metadata" type-id="type-id-63" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="256">
        <var-decl name="flat_parameters" type-id="type-id-63" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="384">
        <var-decl name="captures_native_stacks" type-id="type-id-87" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_global_context" type-id="type-id-665" id="type-id-666" />
    <typedef-decl name="gk_module_context" type-id="type-id-667" id="type-id-668" />
    <typedef-decl name="gk_tracing_context" type-id="type-id-669" id="type-id-670" />
    <typedef-decl name="gk_tracing_fields" type-id="type-id-664" id="type-id-671" />
    <qualified-type-def type-id="type-id-670" const="yes" id="type-id-672" />
    <pointer-type-def type-id="type-id-672" size-in-bits="64" id="type-id-673" />
    <qualified-type-def type-id="type-id-671" const="yes" id="type-id-674" />
    <pointer-type-def type-id="type-id-674" size-in-bits="64" id="type-id-675" />
    <pointer-type-def type-id="type-id-666" size-in-bits="64" id="type-id-676" />
    <pointer-type-def type-id="type-id-668" size-in-bits="64" id="type-id-677" />
    <pointer-type-def type-id="type-id-670" size-in-bits="64" id="type-id-678" />
    <pointer-type-def type-id="type-id-678" size-in-bits="64" id="type-id-679" />
    <class-decl name="gk_fake_mode" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-680" />
    <class-decl name="gk_guards_context" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-681" />
    <class-decl name="gk_module_context" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-667" />
    <class-decl name="gk_global_context" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-665" />
    <class-decl name="gk_tracing_context" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-669" />
    <function-decl name="gk_tracing_context_update" mangled-name="gk_tracing_context_update" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_context_update">
      <parameter type-id="type-id-678" />
      <parameter type-id="type-id-17" />
      <parameter type-id="type-id-675" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tracing_enter_patch" mangled-name="gk_tracing_enter_patch" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_enter_patch">
      <parameter type-id="type-id-656" />
      <parameter type-id="type-id-17" />
      <parameter type-id="type-id-675" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tracing_context_create" mangled-name="gk_tracing_context_create" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_context_create">
      <parameter type-id="type-id-70" />
      <parameter type-id="type-id-675" />
      <parameter type-id="type-id-679" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tracing_context_destroy" mangled-name="gk_tracing_context_destroy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_context_destroy">
      <parameter type-id="type-id-678" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_tracing_context_guard_set" mangled-name="gk_tracing_context_guard_set" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_context_guard_set">
      <parameter type-id="type-id-678" />
      <return type-id="type-id-328" />
    </function-decl>
    <function-decl name="gk_tracing_context_guards" mangled-name="gk_tracing_context_guards" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_context_guards">
      <parameter type-id="type-id-678" />
      <return type-id="type-id-343" />
    </function-decl>
    <function-decl name="gk_tracing_context_modules" mangled-name="gk_tracing_context_modules" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_context_modules">
      <parameter type-id="type-id-678" />
      <return type-id="type-id-677" />
    </function-decl>
    <function-decl name="gk_tracing_context_globals" mangled-name="gk_tracing_context_globals" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_context_globals">
      <parameter type-id="type-id-678" />
      <return type-id="type-id-676" />
    </function-decl>
    <function-decl name="gk_tracing_context_fields" mangled-name="gk_tracing_context_fields" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_context_fields">
      <parameter type-id="type-id-673" />
      <return type-id="type-id-675" />
    </function-decl>
    <function-decl name="gk_tracing_context_enter" mangled-name="gk_tracing_context_enter" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_context_enter">
      <parameter type-id="type-id-656" />
      <parameter type-id="type-id-678" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_tracing_context_current" mangled-name="gk_tracing_context_current" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_context_current">
      <return type-id="type-id-678" />
    </function-decl>
    <function-decl name="gk_tracing_context_require" mangled-name="gk_tracing_context_require" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_context_require">
      <parameter type-id="type-id-679" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="fake_detection.c" language="LANG_C11">
    <class-decl name="gk_fake_search" size-in-bits="256" is-struct="yes" visibility="default" id="type-id-682">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="size" type-id="type-id-25" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="64">
        <var-decl name="flatten" type-id="type-id-683" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="128">
        <var-decl name="inputs" type-id="type-id-52" visibility="default" />
      </data-member>
      <data-member access="public" layout-offset-in-bits="192">
        <var-decl name="is_strict" type-id="type-id-87" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="gk_fake_search" type-id="type-id-682" id="type-id-684" />
    <typedef-decl name="gk_leaves" type-id="type-id-685" id="type-id-686" />
    <qualified-type-def type-id="type-id-684" const="yes" id="type-id-687" />
    <pointer-type-def type-id="type-id-687" size-in-bits="64" id="type-id-688" />
    <pointer-type-def type-id="type-id-686" size-in-bits="64" id="type-id-689" />
    <pointer-type-def type-id="type-id-690" size-in-bits="64" id="type-id-683" />
    <class-decl name="gk_fake_mode" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-691" />
    <function-decl name="gk_mode_stack_enter" mangled-name="gk_mode_stack_enter" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_mode_stack_enter">
      <parameter type-id="type-id-656" />
      <parameter type-id="type-id-490" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_fake_mode_active" mangled-name="gk_fake_mode_active" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_fake_mode_active">
      <return type-id="type-id-490" />
    </function-decl>
    <class-decl name="gk_leaves" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-685" />
    <function-decl name="gk_leaves_add" mangled-name="gk_leaves_add" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_leaves_add">
      <parameter type-id="type-id-689" />
      <parameter type-id="type-id-490" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_leaves_add_wrapped" mangled-name="gk_leaves_add_wrapped" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_leaves_add_wrapped">
      <parameter type-id="type-id-689" />
      <parameter type-id="type-id-490" />
      <return type-id="type-id-32" />
    </function-decl>
    <function-decl name="gk_fake_mode_detect" mangled-name="gk_fake_mode_detect" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_fake_mode_detect">
      <parameter type-id="type-id-688" />
      <parameter type-id="type-id-640" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-690">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-689" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="frames.c" language="LANG_C11">
    <function-decl name="gk_tracing_user_stack" mangled-name="gk_tracing_user_stack" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_user_stack">
      <return type-id="type-id-14" />
    </function-decl>
    <function-decl name="gk_tracing_set_location" mangled-name="gk_tracing_set_location" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_set_location">
      <parameter type-id="type-id-84" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tracing_enter_frame" mangled-name="gk_tracing_enter_frame" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_enter_frame">
      <parameter type-id="type-id-656" />
      <parameter type-id="type-id-84" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tracing_enter_clear_frames" mangled-name="gk_tracing_enter_clear_frames" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_enter_clear_frames">
      <parameter type-id="type-id-656" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="named_state.c" language="LANG_C11">
    <typedef-decl name="gk_global_setter_fn" type-id="type-id-692" id="type-id-693" />
    <pointer-type-def type-id="type-id-312" size-in-bits="64" id="type-id-694" />
    <qualified-type-def type-id="type-id-666" const="yes" id="type-id-695" />
    <pointer-type-def type-id="type-id-695" size-in-bits="64" id="type-id-696" />
    <qualified-type-def type-id="type-id-668" const="yes" id="type-id-697" />
    <pointer-type-def type-id="type-id-697" size-in-bits="64" id="type-id-698" />
    <pointer-type-def type-id="type-id-699" size-in-bits="64" id="type-id-692" />
    <function-decl name="gk_checkpoint_diff_keys" mangled-name="gk_checkpoint_diff_keys" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_checkpoint_diff_keys">
      <parameter type-id="type-id-271" />
      <parameter type-id="type-id-271" />
      <parameter type-id="type-id-694" />
      <parameter type-id="type-id-72" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_module_context_put" mangled-name="gk_module_context_put" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_module_context_put">
      <parameter type-id="type-id-677" />
      <parameter type-id="type-id-28" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_module_context_get" mangled-name="gk_module_context_get" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_module_context_get">
      <parameter type-id="type-id-698" />
      <parameter type-id="type-id-28" />
      <return type-id="type-id-190" />
    </function-decl>
    <function-decl name="gk_module_context_next" mangled-name="gk_module_context_next" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_module_context_next">
      <parameter type-id="type-id-698" />
      <parameter type-id="type-id-28" />
      <return type-id="type-id-28" />
    </function-decl>
    <function-decl name="gk_module_context_checkpoint" mangled-name="gk_module_context_checkpoint" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_module_context_checkpoint">
      <parameter type-id="type-id-698" />
      <parameter type-id="type-id-346" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_module_context_restore" mangled-name="gk_module_context_restore" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_module_context_restore">
      <parameter type-id="type-id-677" />
      <parameter type-id="type-id-271" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_global_context_put" mangled-name="gk_global_context_put" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_global_context_put">
      <parameter type-id="type-id-676" />
      <parameter type-id="type-id-28" />
      <parameter type-id="type-id-693" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_global_context_get" mangled-name="gk_global_context_get" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_global_context_get">
      <parameter type-id="type-id-696" />
      <parameter type-id="type-id-28" />
      <return type-id="type-id-190" />
    </function-decl>
    <function-decl name="gk_global_context_checkpoint" mangled-name="gk_global_context_checkpoint" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_global_context_checkpoint">
      <parameter type-id="type-id-696" />
      <parameter type-id="type-id-346" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_global_context_restore" mangled-name="gk_global_context_restore" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_global_context_restore">
      <parameter type-id="type-id-676" />
      <parameter type-id="type-id-271" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-type size-in-bits="64" id="type-id-699">
      <parameter type-id="type-id-52" />
      <parameter type-id="type-id-28" />
      <parameter type-id="type-id-63" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-type>
  </abi-instr>
  <abi-instr address-size="64" path="output_strides.c" language="LANG_C11">
    <typedef-decl name="gk_output_strides" type-id="type-id-700" id="type-id-701" />
    <qualified-type-def type-id="type-id-701" const="yes" id="type-id-702" />
    <pointer-type-def type-id="type-id-702" size-in-bits="64" id="type-id-703" />
    <pointer-type-def type-id="type-id-701" size-in-bits="64" id="type-id-704" />
    <pointer-type-def type-id="type-id-704" size-in-bits="64" id="type-id-705" />
    <class-decl name="gk_output_strides" is-struct="yes" visibility="default" is-declaration-only="yes" id="type-id-700" />
    <function-decl name="gk_tracing_enter_output_strides" mangled-name="gk_tracing_enter_output_strides" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_enter_output_strides">
      <parameter type-id="type-id-656" />
      <parameter type-id="type-id-705" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_tracing_output_strides" mangled-name="gk_tracing_output_strides" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_tracing_output_strides">
      <return type-id="type-id-704" />
    </function-decl>
    <function-decl name="gk_output_strides_append" mangled-name="gk_output_strides_append" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_output_strides_append">
      <parameter type-id="type-id-704" />
      <parameter type-id="type-id-363" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_output_strides_append_unknown" mangled-name="gk_output_strides_append_unknown" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_output_strides_append_unknown">
      <parameter type-id="type-id-704" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
    <function-decl name="gk_output_strides_count" mangled-name="gk_output_strides_count" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_output_strides_count">
      <parameter type-id="type-id-703" />
      <return type-id="type-id-25" />
    </function-decl>
    <function-decl name="gk_output_strides_get" mangled-name="gk_output_strides_get" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_output_strides_get">
      <parameter type-id="type-id-703" />
      <parameter type-id="type-id-25" />
      <parameter type-id="type-id-72" />
      <return type-id="type-id-363" />
    </function-decl>
  </abi-instr>
  <abi-instr address-size="64" path="scope.c" language="LANG_C11">
    <function-decl name="gk_scope_exit" mangled-name="gk_scope_exit" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="gk_scope_exit">
      <parameter type-id="type-id-656" />
      <parameter type-id="type-id-12" />
      <parameter type-id="type-id-30" />
      <return type-id="type-id-12" />
    </function-decl>
  </abi-instr>
</abi-corpus>