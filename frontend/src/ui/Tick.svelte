<!-- @component A tick box with no visible label of its own. It shows a dash where it stands for a mixed set. -->
<script lang="ts">
  interface Props {
    label: string;
    checked: boolean;
    mixed?: boolean;
    disabled?: boolean;
    onchange: (checked: boolean) => void;
  }

  let { label, checked, mixed = false, disabled, onchange }: Props = $props();
</script>

<input type="checkbox" aria-label={label} indeterminate={mixed} {disabled} bind:checked={() => checked, onchange} />

<style>
  input:indeterminate {
    border-color: var(--accent-fill);
    background: var(--accent-fill);
  }
  input:indeterminate::before {
    content: "";
    width: 7px;
    height: 2px;
    background: var(--on-accent);
  }
</style>
