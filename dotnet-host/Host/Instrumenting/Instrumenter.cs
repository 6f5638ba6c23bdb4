using System.Buffers.Binary;
using System.IO;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Security.Cryptography;
using System.Text;
using Hybrid.Host.Policy;

namespace Hybrid.Host.Instrumenting;

/// <summary>
/// Injects the guards into compiled code. Working on IL reaches what no source rewriter does, such as field
/// initialisers and the members generated for records, and needs no second compilation. The new method bodies are
/// appended to the image's last section, and each method's row is pointed at its new body.
/// </summary>
internal static class Instrumenter
{
    /// <summary>The zeros are overwritten with a hash, since Mono tells assemblies apart by name.</summary>
    public const string AssemblyName = "Hybrid.Snippet.00000000000000000000000000000000";
    public const string EntryType = "__Snippet";

    /// <summary>Returns null if the code has nothing to start.</summary>
    public static CompiledSnippet? Instrument(byte[] image, PEReader pe, MetadataReader symbols, string identity, bool blocks)
    {
        var metadata = pe.GetMetadataReader();
        var entry = EntryPoint(metadata);
        if (entry.IsNil)
        {
            return null;
        }

        var tokens = new GuardTokens(metadata);
        var section = pe.PEHeaders.SectionHeaders[^1];
        var methodTable = pe.PEHeaders.MetadataStartOffset + metadata.GetTableMetadataOffset(TableIndex.MethodDef);
        var bodies = new MemoryStream();
        var lines = new List<int>();
        foreach (var handle in metadata.MethodDefinitions)
        {
            if (metadata.GetMethodDefinition(handle).RelativeVirtualAddress is not (> 0 and var address))
            {
                continue;
            }

            var row = methodTable + ((MetadataTokens.GetRowNumber(handle) - 1) * metadata.GetTableRowSize(TableIndex.MethodDef));
            Put(image, row, section.VirtualAddress + section.SizeOfRawData + (int)bodies.Length);
            var points = symbols.GetMethodDebugInformation(handle).GetSequencePoints().Where(point => !point.IsHidden).ToList();
            int LineAt(int offset) => points.FindLast(point => point.Offset <= offset).StartLine;
            var rewriter = new MethodRewriter(pe.GetMethodBody(address), tokens, LineAt);
            rewriter.WriteTo(new BinaryWriter(bodies));
            foreach (var point in points)
            {
                lines.AddRange([MetadataTokens.GetToken(handle), rewriter.Moved(point.Offset), point.StartLine]);
            }
        }

        Rename(image, pe, identity);
        return new CompiledSnippet(Append(image, pe.PEHeaders, bodies), MetadataTokens.GetToken(entry), [.. lines], blocks);
    }

    private static MethodDefinitionHandle EntryPoint(MetadataReader metadata)
    {
        MethodDefinitionHandle main = default;
        var menuItems = new List<MethodDefinitionHandle>();
        foreach (var handle in metadata.MethodDefinitions)
        {
            var method = metadata.GetMethodDefinition(handle);
            var type = metadata.GetTypeDefinition(method.GetDeclaringType());
            if (metadata.StringComparer.Equals(type.Name, EntryType) && metadata.StringComparer.Equals(method.Name, "Run"))
            {
                return handle;
            }

            if (metadata.StringComparer.Equals(method.Name, "Main")
                && (main.IsNil || method.Attributes.HasFlag(MethodAttributes.Static)))
            {
                main = handle;
            }

            if (method.GetCustomAttributes().Any(attribute => IsMenuItem(metadata, attribute)))
            {
                menuItems.Add(handle);
            }
        }

        return main.IsNil && menuItems is [var only] ? only : main;
    }

    /// <summary>Editor scripts are commonly written as a menu command.</summary>
    private static bool IsMenuItem(MetadataReader metadata, CustomAttributeHandle attribute) =>
        metadata.GetCustomAttribute(attribute).Constructor is { Kind: HandleKind.MemberReference } constructor
        && ApiName.Of(metadata, (MemberReferenceHandle)constructor).Type.EndsWith(".MenuItem", StringComparison.Ordinal);

    private static void Rename(byte[] image, PEReader pe, string identity)
    {
        var metadata = pe.GetMetadataReader();
        var name = pe.PEHeaders.MetadataStartOffset + metadata.GetHeapMetadataOffset(HeapIndex.String)
            + metadata.GetHeapOffset(metadata.GetAssemblyDefinition().Name);
        var hash = Convert.ToHexString(SHA256.HashData(Encoding.UTF8.GetBytes(identity)), 0, 16);
        Encoding.ASCII.GetBytes(hash, image.AsSpan(name + AssemblyName.Length - hash.Length));
    }

    /// <summary>The offsets are those of the PE format's optional header and section table.</summary>
    private static byte[] Append(byte[] image, PEHeaders headers, MemoryStream bodies)
    {
        var section = headers.SectionHeaders[^1];
        var row = headers.PEHeaderStartOffset + headers.CoffHeader.SizeOfOptionalHeader + (40 * (headers.SectionHeaders.Length - 1));
        var size = RoundUp(section.SizeOfRawData + (int)bodies.Length, headers.PEHeader!.FileAlignment);
        Put(image, row + 8, size);
        Put(image, row + 16, size);
        Put(image, row + 36, (int)(section.SectionCharacteristics & ~SectionCharacteristics.MemDiscardable));
        Put(image, headers.PEHeaderStartOffset + 56, RoundUp(section.VirtualAddress + size, headers.PEHeader.SectionAlignment));

        Array.Resize(ref image, section.PointerToRawData + size);
        bodies.ToArray().CopyTo(image, section.PointerToRawData + section.SizeOfRawData);
        return image;
    }

    private static void Put(byte[] image, int offset, int value) =>
        BinaryPrimitives.WriteInt32LittleEndian(image.AsSpan(offset), value);

    private static int RoundUp(int size, int alignment) => (size + alignment - 1) / alignment * alignment;
}
