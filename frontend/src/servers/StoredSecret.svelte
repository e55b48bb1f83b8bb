<!-- @component Takes a new value for a stored secret. The page never holds the old one. -->
<script lang="ts" module>
  /** The keys of the stored secrets that a text refers to. */
  export function secretKeys(text = ""): string[] {
    return [...new Set(Array.from(text.matchAll(/(?<!\$)\$\{secret:([^}]+)\}/g), ([, key = ""]) => key))];
  }

  /** The key of the stored secret that is the whole of a text. */
  export function onlyKey(text = ""): string | undefined {
    return secretKeys(text).find((key) => text === `\${secret:${key}}`);
  }
</script>

<script lang="ts">
  import TextField from "../ui/TextField.svelte";

  interface Props {
    key: string;
    /** New values by their keys. An empty one keeps the old value. */
    replaced: Record<string, string>;
    label?: string;
    hideLabel?: boolean;
  }

  let { key, replaced = $bindable(), label, hideLabel }: Props = $props();
</script>

<TextField
  label={label ?? `Secret ${key}`}
  {hideLabel}
  type="password"
  placeholder="Stored. Type to replace it"
  bind:value={() => replaced[key] ?? "", (text) => (replaced[key] = text)}
/>
