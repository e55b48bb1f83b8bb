<script lang="ts">
  import Page from "../ui/Page.svelte";
  import AppList from "./AppList.svelte";
</script>

<Page
  title="Apps"
  description="Use the AI app that you already have. It gets this workspace's folders and servers through Assent, which asks you here."
>
  <AppList />
</Page>
