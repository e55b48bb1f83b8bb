<script lang="ts">
  interface Props {
    label: string;
    checked?: boolean;
    hint?: string;
    hideLabel?: boolean;
    disabled?: boolean;
    onchange?: (checked: boolean) => void;
  }

  let { label, checked = $bindable(), hint, hideLabel, disabled, onchange }: Props = $props();
  const id = $props.id();

  function toggle() {
    const next = !checked;
    checked = next;
    onchange?.(next);
  }
</script>

<div class={["row", { bare: hideLabel }]}>
  <div class={hideLabel ? "sr-only" : "grow"}>
    <label for={id}>{label}</label>
    {#if hint}<p id="{id}-hint" class="muted small">{hint}</p>{/if}
  </div>
  <button
    {id}
    type="button"
    role="switch"
    aria-label={label}
    aria-checked={!!checked}
    aria-describedby={hint ? `${id}-hint` : undefined}
    {disabled}
    onclick={toggle}
  ></button>
</div>

<style>
  .row {
    position: relative;
    gap: 16px;
    overflow-wrap: anywhere;
  }
  .bare {
    flex: none;
  }
  label {
    font-weight: 500;
  }
  button {
    flex: none;
    width: 32px;
    height: 18px;
    padding: 2px;
    border-radius: 9px;
    background: var(--control);
  }
  button::before {
    content: "";
    display: block;
    width: 14px;
    height: 14px;
    border-radius: 50%;
    background: white;
    transition: translate 0.1s;
  }
  button[aria-checked="true"] {
    background: var(--accent-fill);
  }
  button[aria-checked="true"]::before {
    translate: 14px;
  }
  button:disabled {
    opacity: 0.45;
  }
</style>
